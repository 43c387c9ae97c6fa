# libtilelib_scalapack.so under the testers of ScaLAPACK and PBLAS.

testers=/usr/lib/$(cc -dumpmachine)/scalapack/openmpi-tests

# preloaded LAYOUT PROGRAM: on four ranks, with the calls that tilelib served in the file `served`.
preloaded() {
    $mpirun 4 -x LD_PRELOAD="$build/lib/libtilelib_scalapack.so" -x TILELIB_LAYOUT="$1" \
        -x TILELIB_TILE_SIZE=8 -x TILELIB_VERBOSE=1 -x OPENBLAS_NUM_THREADS=1 "$2" >report 2>served
    cat report
}

# Debian's tester aborts by itself in the condition estimates, which the last line turns off.
cholesky_input() {
    printf '%s\n' "'tilelib'" "''" "''" 6 "'$1'" 2 '4 23' 2 '2 5' 1 9 1 3 3 '2 1 3' '2 4 1' 3.0 F >LLT.dat
}

test_the_cholesky_testers_pass_in_each_layout() {
    for run in 's U auto grid=2x2x1' 'd L 2.5d grid=1x2x2' 'c U sbc sbc=3x3x1' 'z L 2d grid=1x4x1'; do
        read -r p uplo layout shown <<<"$run"
        cholesky_input "$uplo"
        preloaded "$layout" "$testers/x${p}llt"
        grep -E '^ +12 tests completed and passed' report
        grep "^tilelib: p${p}potrf .* $shown" served
        [ "$(grep -c "^tilelib: p${p}potr[fs] " served)" = 24 ]
    done
}

test_the_pblas_testers_pass_with_their_error_exits() {
    for p in s d c z; do
        cp "$testers/PBLAS/P${p^^}BLAS3TST.dat" .
        preloaded auto "$testers/PBLAS/${p}pb3tst"
        grep 'Error-exit tests completed' report
        [ -z "$(grep -E '\*\*\* ?ERROR|FAIL \*|\* FAIL' report)" ]
        for name in gemm syrk trsm $([[ $p == [sd] ]] || echo herk); do
            grep -E "P${p^^}${name^^} +16 +16 +0 +0" report
            [ "$(grep -c "^tilelib: p$p$name " served)" -ge 16 ]
        done
    done
}
