# The drivers, as a user runs them.

test_the_tester_sweeps_every_combination() {
    exits 0 '^108 of 108 cases ok' tilelib-test dpotrf --n 1:300:37 --uplo L,U --threads 1,2,7 --nb 8,64
    exits 0 '^1216 of 1216 cases ok' tilelib-test all --n=0,67 --family random,cond,graded,covariance
}

test_norms_and_copies_match_lapack() {
    exits 0 '^([0-9]+) of \1 cases ok' tilelib-test {s,z}la{nge,nsy,ntr,cpy,set} clanhe --norm O,I,M,F \
        --uplo L,U --diag N,U --m 0,1,19,2100 --n 0,1,30
}

test_the_bits_column_agrees_across_threads() {
    [ "$(tilelib-test dposv --n 600 --threads 1,2,3,7 --csv | column bits | uniq | wc -l)" = 1 ]
    [ "$(tilelib-test dposv --n 60 --seed 1,2 --csv | column bits | uniq | wc -l)" = 2 ]
}

test_the_drivers_take_a_matrix_file() {
    printf '%s\n' '%%MatrixMarket matrix array real symmetric' '2 2' 4 2 10 >'good one.mtx'
    printf '%s\n' '%%MatrixMarket matrix array real symmetric' '2 2' 1 2 1 >indefinite.mtx
    printf '%s\n' '%%MatrixMarket matrix array real general' '2 2' 4 1 2 9 >general.mtx
    printf '%s\n' '%%MatrixMarket matrix array real general' '2 2' 4 2 2 1 >singular.mtx
    printf '%s\n' '%%MatrixMarket matrix array real general' '1 2' 4 1 >wide.mtx
    printf '%s\n' '%%MatrixMarket matrix array complex hermitian' '2 2' '4 0' '2 1' '10 0' >complex.mtx
    printf '%s\n' '%%MatrixMarket matrix array real general' '1 1' 1e39 >huge.mtx
    head -n 4 general.mtx >short.mtx
    exits 0 '^152 of 152' tilelib-test all --matrix 'good one.mtx'
    exits 0 '^41 of 41' tilelib-test zall --matrix complex.mtx
    exits 2 'the matrix is complex, and dgesv is a real routine' tilelib-test dgesv --matrix complex.mtx
    exits 2 'too large for sgesv' tilelib-test sgesv --matrix huge.mtx
    exits 0 '^1 of 1' tilelib-time dposv --matrix 'good one.mtx' --rounds 1
    exits 0 '^1 of 1' tilelib-test dgemm --matrix general.mtx --n 5
    exits 1 'info = 2: the matrix is not positive definite' tilelib-test dposv --matrix indefinite.mtx
    exits 2 'needs a symmetric matrix' tilelib-test dposv --matrix general.mtx
    exits 1 'info = 2: .* not of full rank' tilelib-test dgesv --matrix singular.mtx
    exits 2 'dgesv cannot take a matrix of 1 x 2' tilelib-test dgesv --matrix wide.mtx
    exits 2 'short.mtx: line 4: the file ends' tilelib-test dposv --matrix short.mtx
    exits 2 'No such file' tilelib-test dposv --matrix missing.mtx
    exits 2 '--matrix sets --n' tilelib-test dposv --matrix 'good one.mtx' --n 3
}

test_bad_command_lines_say_why() {
    exits 0 'Usage: tilelib-test' tilelib-test --help
    exits 0 '--ref' tilelib-time --help
    exits 2 'name a routine' tilelib-test
    exits 2 "no routine is called 'dsyev'" tilelib-test dsyev
    exits 2 'unknown option --size' tilelib-test dgemm --size 3
    exits 2 '--n needs a value' tilelib-test dgemm --n
    exits 2 'dgemm takes no --uplo' tilelib-test dgemm --uplo L
    exits 2 'need about .* GB' tilelib-test dgemm --n 100000000
    exits 2 '--kernel sse' tilelib-test dgemm --kernel sse
    exits 2 'TILELIB_NUM_THREADS must be' env TILELIB_NUM_THREADS=many tilelib-test dgemm
    exits 2 'TILELIB_VERBOSE must be' env TILELIB_VERBOSE=yes tilelib-test dgemm
    exits 2 'TILELIB_ACCURACY must be' env TILELIB_ACCURACY=exact tilelib-test dgemm
    exits 2 'cannot open shared object' tilelib-time dgemm --ref ./nothing.so
    exits 2 'it has no dgemm_' tilelib-time dgemm --n 8 --ref libm.so.6
}

test_the_timer_can_call_through_the_drop_in() {
    local through=(--through "$build/lib/libtilelib_lapack.so")
    exits 0 '^tilelib: dgetrf m=9 n=9' env TILELIB_VERBOSE=1 tilelib-time dgetrf --n 9 --rounds 1 "${through[@]}"
    exits 2 'does not reach a drop-in' tilelib-time dgetrf --threads 1 "${through[@]}"
    exits 2 'is not in the drop-in' tilelib-time dgetrf_incpiv --n 9 "${through[@]}"
}

# Each routine that has a peer is drawn, and the worst ratio comes first.
test_the_survey_follows_its_seed() {
    draw() {
        tilelib-time --help | awk -v seed="$1" -v draws=1 -v cores=2 -f "$checkout/timing/draw.awk"
    }
    [ "$(draw 1)" = "$(draw 1)" ]
    [ "$(draw 1)" != "$(draw 2)" ]
    [ "$(draw 1 | cut -d' ' -f3 | sort -u | wc -l)" = 174 ]
    ln -s "$build/bin" "$build/lib" .
    exits 0 '^4 cases' "$checkout/timing/bench-survey" . 1 1 ' [sdcz]potrf ' libopenblas.so.0
    awk -F'|' '/potrf/ { print $2 }' out | sort -cn
    rm bin lib
}

test_the_timer_times_a_reference_beside_us() {
    tilelib-time dall call --n 20 --rounds 1 --ref libopenblas.so.0 --csv >times.csv
    [ "$(column routine <times.csv | sort -u | wc -l)" = 76 ]
    [ "$(column ref <times.csv | grep -c OpenBLAS)" = 66 ]
    for name in n seconds gflops; do
        [ "$(column $name <times.csv | awk '$1 > 0' | wc -l)" = 76 ]
    done
    [ "$(column ratio <times.csv | awk '$1 > 0' | wc -l)" = 66 ]
}

test_progress_shows_only_on_a_terminal() {
    script -qec 'tilelib-time dpotrf --n 8,9 --rounds 1' /dev/null </dev/null >terminal
    grep -qF '[2/2] dpotrf n=9' terminal
    [ -z "$(tilelib-time dpotrf --n 8 --rounds 1 2>&1 >/dev/null)" ]
}

test_verbose_prints_a_line_a_call() {
    exits 0 '^tilelib: dposv U n=90 nrhs=1 kernel=[a-z0-9]+ threads=2 info=0 seconds=[0-9]' \
        env TILELIB_VERBOSE=1 tilelib-test dposv --n 90 --uplo U --nb 16 --threads 2
    [ "$(grep -c ^tilelib: out)" = 1 ]
}

test_the_drivers_show_which_path_ran() {
    grep -qw avx2 /proc/cpuinfo || return 0
    exits 0 'kernel=int8 emulated_flops=2.000e\+06 moduli=14' \
        env TILELIB_VERBOSE=1 TILELIB_ACCURACY=normwise tilelib-test dgemm --n 100 --nb 64 --kernel int8
    [ "$(tilelib-test dgemm --n 100 --nb 0,64 --kernel int8 --csv | column emulated | xargs)" = '0.00 1.00' ]
}

test_the_irregular_rows_and_the_schedules_run() {
    exits 0 '^29 of 29 cases ok' tilelib-test irregular --n 90 --k 30 --tile 16 --count 9
    tilelib-test dposv --n 300 --threads 3 --sched static,dynamic,forkjoin --csv >bits.csv
    [ "$(column bits <bits.csv | uniq -c | awk '{ print $1 }')" = 3 ]
    tilelib-time dpotrf_band dgetrf_batch dgemm_tasks --n 100 --count 9 --tile 25 --fusion 4 --rounds 1 \
        --ref libopenblas.so.0 --csv >times.csv
    [ "$(column ratio <times.csv | awk '$1 > 0' | wc -l)" = 3 ]
    [ "$(column tasks <times.csv | xargs)" = '0 0 32' ]
}
