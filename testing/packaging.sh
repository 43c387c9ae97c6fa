# The libraries as a user links and loads them.

# SciPy's Cholesky gives 2845.966812, and fails too without jitter.
likelihood_is_right() {
    "$@" 500 >likelihood.out
    grep -E '^jitter 0: pivot [0-9]+ failed$' likelihood.out
    [ "$(tail -n 1 likelihood.out)" = 'jitter 1e-06: log-likelihood 2845.9668' ]
}

examples_are_right() {
    [ "$("$1/solve")" = 'success: x = (1, 2)' ]
    [ "$("$1/irregular")" = 'success: x = 1.000 1.000 1.000' ]
    [ "$("$1/tasks")" = 'success: 333833500' ] # 1000 1001 2001 / 6
    [ "$("$1/context")" = 'success: log det = 1386.294' ] # 1000 log 4
}

# shellcheck disable=SC2046 # pkg-config prints several words
test_examples_build_as_c_and_cpp_with_pkg_config() {
    install_a_copy
    for compiler in 'cc -std=c99' 'c++ -std=c++11 -x c++'; do
        for example in solve context irregular tasks; do
            $compiler -Wall -Wextra -Wpedantic -Werror examples/$example.c -o $example \
                $(pkg-config --cflags --libs tilelib) -lm
        done
        examples_are_right .
    done
    ldd solve | grep -F "libtilelib.so.0 => $prefix/lib"
    "$prefix/bin/tilelib-test" dpotrf --n 50
}

# shellcheck disable=SC2046
test_the_fortran_module_has_every_call_of_tilelib_h() {
    install_a_copy
    gfortran -std=f2003 -Wall -Werror "$prefix/include/tilelib.F90" examples/solve.f90 -o solve \
        $(pkg-config --libs tilelib)
    [ "$(./solve)" = 'info = 0: x = 1.0 2.0' ]
    diff <(gfortran -E "$prefix/include/tilelib.F90" | grep -oE '(function|subroutine) lib_\w+' | cut -d' ' -f2 | sort) \
        <(grep -oE '^LIB_API [^(]*' "$prefix/include/tilelib.h" | grep -oE 'lib_\w+$' | sort)
}

test_examples_build_with_cmake() {
    install_a_copy
    cmake -S examples -B cmake-build -DCMAKE_PREFIX_PATH="$prefix"
    MAKEFLAGS='' cmake --build cmake-build
    examples_are_right cmake-build
    likelihood_is_right cmake-build/likelihood
    exits 2 usage cmake-build/likelihood 5x
    cmp "$prefix/share/doc/tilelib/docs/examples/likelihood.h" examples/likelihood.h
}

test_the_tarball_has_what_make_install_needs() {
    unset MAKEFLAGS
    local tree=$checkout
    if [ -e "$checkout/.git" ] && git -C "$checkout" rev-parse --verify HEAD; then
        make -s -C "$checkout" dist BUILD="$PWD/dist"
        tar -xf dist/tilelib-*.tar.gz -C dist
        tree=$(echo dist/tilelib-*/)
    fi
    exits 0 'src/static/potrf.c' make -n -B -C "$tree" install
    exits 2 'needs a git checkout' make -C "$tree" dist
}

test_only_lib_symbols_are_exported() {
    nm -gD --defined-only "$build/lib/libtilelib.so" >symbols
    nm -g --defined-only "$build/lib/libtilelib.a" >>symbols
    [ "$(grep -c ' T lib_dpotrf$' symbols)" = 2 ]
    [ -z "$(awk 'NF == 3 && $3 !~ /^lib_/' symbols)" ]
}

test_the_library_unloads_cleanly() {
    for kernel in amx avx512 avx2 openblas; do
        if "$build/bin/tilelib-test" dpotrf --n 1 --kernel $kernel; then
            TILELIB_KERNEL=$kernel TILELIB_NUM_THREADS=3 "$build/test/unload" "$build/lib/libtilelib.so"
        else
            [ $kernel != openblas ]
        fi
    done
}

# compat -> api -> pipelines -> {kernels, runtime}
test_includes_point_one_way() {
    cd "$checkout/src"
    [ -z "$(grep -rE '#include "(api|dist|dynamic|static|runtime)/' kernels)" ]
    [ -z "$(grep -rE '#include "(api|dist|dynamic|static|kernels)/' runtime)" ]
    [ -z "$(grep -rE '#include ("api/|<(immintrin|stdatomic|pthread))' static dist)" ]
    [ -z "$(grep -rE '#include "(dist|dynamic)/' static)" ]
    [ -z "$(grep -rE '#include "(api|dist)/' dynamic gpu)" ]
    [ -z "$(grep -rE '#include (<cu|"gpu/[^a])' --exclude-dir=gpu .)" ]
    [ -z "$(grep -rE '#include "(api|dist|dynamic|static|runtime)/' compat)" ]
    [ "$(grep -rlE '<mpi.h>|mpi_transport' dist | sort | xargs)" = 'dist/mpi_transport.c dist/mpi_transport.h' ]
}
