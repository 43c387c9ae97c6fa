# Draws cases for tilelib-time, one a line: an interface, the threads, a routine and its options.
# The input is the timer's --help. Variables: seed, cores, and draws for each routine.

# Park and Miller's generator, since each awk has its own rand().
function uniform() {
    state = state * 48271 % 2147483647
    return state / 2147483647
}

function one_of(words,    word) {
    return word[1 + int(uniform() * split(words, word, " "))]
}

# Even in its logarithm. One in four is a power of two.
function size(least, most,    x) {
    x = log(least) + uniform() * log(most / least)
    return uniform() < 0.25 ? 2 ^ int(x / log(2) + 0.5) : int(exp(x))
}

function flag(option, words) {
    return index(own, " " option " ") ? " " option " " one_of(words) : ""
}

# One in three is skinny: an extent is short, and the others make up for some of it.
function shape(name, n,    extent, count, short, long, i, text) {
    if (name ~ /_batch/)
        return " --count " size(20, 2000) " --least 4 --n " size(8, 128)
    count = split("--n" flag("--m", 1) flag("--k", 1), extent, / 1 ?| /)
    count -= extent[count] == ""
    if (count == 1 || uniform() < 2 / 3)
        return " --n " n flag("--nrhs", "1 1 " size(2, 16) " " n)
    short = 1 + int(uniform() * count)
    long = name ~ /(gemm|sy|he|tr)/ ? 2 * n : 8 * n
    for (i = 1; i <= count; i++)
        text = text " " extent[i] " " (i == short ? size(1, n < 64 ? n : 64) : long)
    return text
}

function draw(name,    is_complex, transposes, interface, n) {
    is_complex = name ~ /^p?[cz]/
    transposes = is_complex ? "N T C" : "N T"
    interface = name ~ /^p/ ? "ranks" : name ~ /_batch/ ? "batch" : one_of("native native drop-in")
    n = name ~ /^p/ ? size(50, 2000) : size(4, 2000)
    print interface, (name ~ /^p/ ? 1 : one_of("1 " cores " " cores)), name shape(name, n) \
        flag("--norm", name ~ /con/ ? "O I" : "O I M F") flag("--side", "L R") flag("--uplo", "L U") \
        flag("--trans", name ~ /getrs/ ? transposes : "N T") flag("--transa", transposes) \
        flag("--transb", transposes) flag("--diag", "N N U") flag("--beta", "1 1 0") \
        (uniform() < 0.25 && interface !~ /ranks|batch/ ? " --pad " one_of("1 3 8 37") : "")
}

BEGIN {
    state = 1 + seed % 2147483646
    for (i = 0; i < 10; i++)
        uniform()
}

# The routines that no peer has are left out.
/^  p?[sdcz][a-z0-9_]+ / && !/_tiled|_incpiv|_band|_irregular|_tasks|powers|--n |tilelib/ {
    own = $0 " "
    for (f = 1; f <= NF && $f !~ /^--/; f++)
        for (turn = 0; turn < draws; turn++)
            draw($f)
}
