# What the test scripts share. testing/run sets $build, $scratch and $mpirun.
checkout=$PWD
prefix=$scratch/prefix
PATH=$build/bin:$PATH
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
cd "$scratch"

# exits STATUS PATTERN COMMAND...: the command ends so, and prints that.
exits() {
    local status=0
    "${@:3}" >out 2>&1 || status=$?
    cat out
    [ $status = "$1" ]
    grep -qE -- "$2" out
}

# column NAME: that column of the CSV on standard input.
column() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) c = i; next } { print $c }'
}

install_a_copy() {
    MAKEFLAGS='' make -s -C "$checkout" -o all install BUILD="$build" PREFIX="$prefix"
    cp -r "$checkout/docs/examples" .
}
