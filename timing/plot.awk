# Draws ratio against n, as SVG, from the CSV of tilelib-time --ref: a line a routine and triangle.
function x(n) {
    return 60 + 560 * log(n / 16) / log(512)
}

function y(ratio) {
    return 300 - 80 * ratio
}

{
    name = $1 (field("uplo") == "" ? "" : " " field("uplo"))
    if (!(name in points))
        names[++lines] = name
    points[name] = points[name] sprintf("%.0f,%.0f ", x(field("n")), y(field("ratio")))
}

END {
    split("#0072b2 #009e73 #d55e00", colours, " ")
    print "<svg xmlns='http://www.w3.org/2000/svg' width='660' height='350' font-family='sans-serif' font-size='13'>"
    print "<rect width='660' height='350' fill='white'/>"
    print "<text x='60' y='22' font-size='15'>Speed over the fastest peer</text>"
    for (ratio = 0; ratio <= 3; ratio += 0.5) {
        printf "<line x1='60' x2='620' y1='%d' y2='%d' stroke='%s'/>\n", y(ratio), y(ratio), ratio == 1 ? "black" : "#ddd"
        printf "<text x='52' y='%d' text-anchor='end'>%.1f</text>\n", y(ratio) + 4, ratio
    }
    for (n = 16; n <= 8192; n *= 2)
        printf "<text x='%d' y='318' text-anchor='middle'>%d</text>\n", x(n), n
    print "<text x='340' y='340' text-anchor='middle'>n</text>"
    for (i = 1; i <= lines; i++) {
        printf "<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>\n", points[names[i]], colours[i]
        printf "<text x='%d' y='22' fill='%s'>%s</text>\n", 320 + 80 * i, colours[i], names[i]
    }
    print "</svg>"
}
