# Turns the CSV of several runs of tilelib-time --ref, all on the same sizes, into a Markdown table
# with a row of ratios for each run.
{
    flags = field("norm") field("side") field("uplo") field("trans") field("transa")
    if (!(runs in row))
        row[runs] = "| " $1 (flags == "" ? "" : " " flags) " |"
    row[runs] = row[runs] sprintf(" %.2f |", field("ratio"))
    if (runs == 1) {
        header = header " " field("n") " |"
        rule = rule "--:|"
    }
}

END {
    print "| Ratio at n = |" header "\n|---|" rule
    for (run = 1; run <= runs; run++)
        print row[run]
}
