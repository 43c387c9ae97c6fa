# The drivers and the installed library under mpirun.
source testing/packaging.sh # for likelihood_is_right

test_the_tester_sweeps_layouts_and_grids() {
    exits 0 '^8 of 8 cases ok' $mpirun 6 tilelib-test pdpotrf --n 500 --layout 2d,2.5d,sbc,auto --uplo L,U
    exits 0 '^32 of 32 cases ok' $mpirun 8 tilelib-test pdgemm --n 0,131 --nb 16 \
        --grid 2x4,2x2x2,7x1,1x2x3 --variant auto,A,B,C
    exits 0 '^224 of 224 cases ok' $mpirun 5 tilelib-test pall --n 1,70 --family random,cond --nb 0,32
    exits 0 '^4 of 4 cases ok' $mpirun 4 tilelib-test pdposv --n 200 --nb 16 --grid 2x1x2 \
        --sharing panels,slices --diagonal reduced,replicated
    exits 0 '^30 of 30 cases ok' tilelib-test pall --n 40
}

test_bad_input_ends_all_ranks_with_its_cause() {
    printf '%s\n' '%%MatrixMarket matrix array real symmetric' '2 2' 1 2 1 >indefinite.mtx
    exits 1 'info = 2: the matrix is not' $mpirun 3 tilelib-test pdposv --matrix indefinite.mtx --nb 1
    exits 2 'needs more than the 2 ranks' $mpirun 2 tilelib-test pdpotrf --grid 2x2
    exits 2 'is not like 2x3' $mpirun 2 tilelib-test pdpotrf --grid 2by1
    exits 2 'needs a ScaLAPACK' $mpirun 2 tilelib-time pdpotrf --ref libopenblas.so.0
}

test_the_bits_do_not_depend_on_threads_or_timing() {
    $mpirun 4 tilelib-test pdposv --n 700 --nrhs 30 --grid 2x1x2 --threads 1,2,3,1 --csv >bits.csv
    [ "$(column bits <bits.csv | uniq -c | awk '{ print $1 }')" = 4 ]
}

test_the_timer_times_scalapack_beside_us() {
    $mpirun 2 tilelib-time pdgemm pzpotrf --n 250 --rounds 1 --ref libscalapack-openmpi.so --csv >times.csv
    for name in n seconds gflops bytes_sent ratio; do
        [ "$(column $name <times.csv | awk '$1 > 0' | wc -l)" = 2 ]
    done
}

test_the_replicated_powers_take_one_exchange() {
    $mpirun 3 tilelib-test pdpowers --n 999 --vectors 6 --form classical,replicated --csv >powers.csv
    [ "$(column messages_sent <powers.csv | xargs)" = '20 4' ]
    [ "$(column bits <powers.csv | uniq | wc -l)" = 1 ]
}

example_is_right() {
    $mpirun 3 "$1" | awk '/largest residual|last error/ && $3 < 1e-12 { good++ } END { exit good != 1 }'
}

# shellcheck disable=SC2046 # pkg-config prints several words
test_the_distributed_examples_build_with_pkg_config_and_cmake() {
    install_a_copy
    cc -std=c99 -Wall -Wextra -Wpedantic -Werror examples/distributed.c -o distributed \
        $(pkg-config --cflags --libs tilelib-mpi) -lm
    example_is_right ./distributed
    cmake -S examples -B cmake-build -DCMAKE_PREFIX_PATH="$prefix"
    MAKEFLAGS='' cmake --build cmake-build
    example_is_right cmake-build/distributed
    example_is_right cmake-build/task_cholesky
    exits 1 'not positive definite' $mpirun 4 "$PWD/cmake-build/task_cholesky" 0.4
    likelihood_is_right $mpirun 4 "$PWD/cmake-build/likelihood_mpi"
    grep -E '^grid [12] x [12] x 2$' likelihood.out
}

test_only_the_mpi_library_needs_mpi() {
    ldd "$build/lib/libtilelib_mpi.so" | grep -F libmpi
    [ -z "$(ldd "$build/lib/libtilelib.so" | grep -F libmpi)" ]
    [ -z "$(nm -gD --defined-only "$build/lib/libtilelib_mpi.so" | awk '$3 !~ /^lib_/')" ]
}

test_the_plan_has_the_layout_and_the_bytes_of_the_real_run() {
    for routine in potrf gemm; do
        tilelib-model plan $routine --n 700 --ranks 6 --gflops 1 --csv >plan.csv
        $mpirun 6 tilelib-test pd$routine --n 700 --layout auto,2d,2.5d --csv | column bytes_sent >counted
        [ "$(grep -E '^routine|,yes,' plan.csv | column bytes_sent)" = "$(head -n 1 counted)" ]
        [ -z "$(grep -vxFf <(column bytes_sent <plan.csv) counted)" ]
    done
}

test_a_trace_has_the_messages_of_all_ranks() {
    $mpirun 3 tilelib-time pdpotrf --n 300 --rounds 1 --trace ranks.json --efficiency --csv >traced.csv
    [ "$(grep -c '"ph":"e".*"name":"receive"' ranks.json)" = "$(column messages_sent <traced.csv)" ]
    column serialization <traced.csv | awk '{ exit !($1 > 0 && $1 < 1) }'
    TILELIB_TRACE=own.json $mpirun 2 tilelib-test pdgemm --n 150
    grep -q '"name":"send","pid":1' own.json.1
}
