# Turns the CSV of tilelib-time --ref into a Markdown table. The CSV may hold several runs.
BEGIN {
    print "| Call | Gflop/s | Fastest peer | Its Gflop/s | Ratio | Spread | First call |"
    print "|---|--:|---|--:|--:|---|--:|"
}

{
    flags = field("norm") field("side") field("uplo") field("trans") field("transa") field("transb")
    size = field("n")
    if (field("count") != "")
        size = field("count") " of " field("least") " to " size
    else if ($1 ~ /_band/)
        size = size ", half-width " field("k")
    else if ((field("m") != "" && field("m") != size) || (field("k") != "" && field("k") != size))
        size = field("m") " x " size (field("k") == "" ? "" : " x " field("k"))
    peer = field("ref")
    if (field("ref_grid") != "") {
        size = size " on " field("grid")
        peer = field("ref_grid") ", nb " field("ref_nb")
    }
    if (field("nrhs") > 1)
        size = size ", " field("nrhs") " columns"
    printf "| %s %s %s | %.1f | %s | %.1f | **%.2f** | %s-%s | %.1fx |\n", $1, flags, size,
        field("gflops"), peer, field("ref_gflops"), field("ratio"), field("min"),
        field("max"), field("first") / field("seconds")
}
