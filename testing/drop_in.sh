# libtilelib_lapack.so under the testers of BLAS and LAPACK, and in programs that know nothing of it.

system=/usr/lib/$(cc -dumpmachine)
drop_in=$build/lib/libtilelib_lapack.so

# preloaded TILE_SIZE COMMAND...: on the reference BLAS and LAPACK, whose errors the testers expect.
# The routines that tilelib served go to the file `served`.
preloaded() {
    LD_LIBRARY_PATH=$system/blas:$system/lapack LD_PRELOAD=$drop_in TILELIB_TILE_SIZE=$1 \
        TILELIB_NUM_THREADS=2 TILELIB_VERBOSE=1 "${@:2}" 2>&1 >report |
        awk '$1 == "tilelib:" { most[$2] += / threads=2/ } END { for (r in most) print r, (most[r] > 0) }' >served
}

# were_shared LETTER NAME...: each ran on both threads at least once.
were_shared() {
    for name in "${@:2}"; do
        grep -x "$1$name 1" served
    done
}

test_the_blas_testers_pass() {
    for p in s d c z; do
        level3=(gemm symm syrk syr2k trmm trsm)
        [[ $p == [sd] ]] || level3+=(hemm herk her2k)
        for tile_size in 0 3; do
            preloaded $tile_size "$system/blas/xblat3$p" <"$system/blas/${p}blat3.in"
            [ "$(grep -c PASSED "${p}blat3.out")" = $((2 * ${#level3[@]})) ]
        done
        were_shared $p "${level3[@]}"
        preloaded 0 "$system/blas/x${p}cblat3" <"$system/blas/${p}in3"
        [ "$(grep -c PASSED report)" = $((3 * ${#level3[@]})) ]
        [ "$(wc -l <served)" = ${#level3[@]} ]
    done
}

# lapack_input LETTER SIZES: the paths of the routines that tilelib has, with their error exits.
lapack_input() {
    local count
    count=$(wc -w <<<"$2")
    printf '%s\n' 'tilelib' "$count" "$2" "$count" "$2" 2 '1 5' 1 3 0 1 50 30.0 T T T \
        "${1^^}"{'GE 11','PO 9','TR 18','QR 8','LQ 8','LS 6'}
}

lapack_passed() {
    cat report
    [ "$(grep -c 'passed the threshold' report)" = "$1" ]
    [ -z "$(grep -iE 'failed|illegal' report)" ]
}

test_the_lapack_testers_pass() {
    for p in s d c z; do
        q=$([[ $p == [sd] ]] && echo or || echo un)
        lapack_input $p '0 1 2 5 19 50' | preloaded 0 "$system/lapack/xlintst$p"
        lapack_passed 8
        lapack_input $p '3 13' | preloaded 4 "$system/lapack/xlintst$p"
        lapack_passed 8
        were_shared $p getrf getrs gesv getri potrf potrs posv potri trtri geqrf gelqf gels "$q"{m,g}{qr,lq}
    done
}

test_the_testers_of_mixed_precision_pass() {
    for p in ds zc; do
        preloaded 0 "$system/lapack/xlintst$p" <"$system/lapack/${p}test.in"
        lapack_passed 2
        [ "$(grep -c "^$p\(ge\|po\)sv " served)" = 2 ]
    done
}

# Each kernel serves the program once a call, and OpenBLAS's dsyev too unless that has threads.
test_a_blas_that_a_plug_in_loads_for_itself_is_served() {
    for kernel in auto openblas; do
        exits 0 '^tilelib: dsyr2k' env LD_PRELOAD="$drop_in" TILELIB_KERNEL=$kernel TILELIB_VERBOSE=1 \
            OPENBLAS_NUM_THREADS=1 "$build/test/plug_in"
        [ "$(grep -c '^tilelib: dgemm NN m=201 ' out)" = 1 ]
        [ "$(grep -c '^tilelib: dgeqrf m=201 ' out)" = 1 ]
    done
    exits 0 '^tilelib: dgemm NN m=201 ' env LD_PRELOAD="$drop_in" TILELIB_VERBOSE=1 \
        LD_LIBRARY_PATH="$system/openblas-openmp" OMP_NUM_THREADS=2 "$build/test/plug_in"
    [ "$(nproc)" = 1 ] || [ "$(grep -c '^tilelib: dsyr2k' out)" = 0 ]
}

test_a_bad_setting_passes_the_calls_on_and_says_so_once() {
    exits 0 'passing all calls on: TILELIB_TILE_SIZE must be' env LD_PRELOAD="$drop_in" \
        TILELIB_TILE_SIZE=large "$build/test/plug_in"
    [ "$(grep -c '^tilelib:' out)" = 1 ]
}
