# Goes before a program that reads the drivers' CSV, of one run or several, and gives it field(name).
function field(name) {
    return name in column ? $column[name] : ""
}

$1 == "routine" {
    split("", column)
    for (i = 1; i <= NF; i++)
        column[$i] = i
    runs++
    next
}
