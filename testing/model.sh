# Traces, the model, and the simulator.

# holds CONDITION: on every row of the CSV on standard input, of which there are some. v("name") is a column.
holds() {
    awk -F, 'function v(name) { return $column[name] + 0 }
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        { print } !('"$1"') { bad = 1 } END { exit bad || NR < 2 }'
}

# CMake, which the tests need anyway, has a strict reader of JSON.
is_json() {
    echo "file(READ $1 text)
        string(JSON count LENGTH \"\${text}\")" >json.cmake
    cmake -P json.cmake
}

test_a_trace_has_every_kernel_and_changes_no_bit() {
    TILELIB_TRACE=run.json tilelib-test dpotrf --n 100 --nb 20 --threads 3 --kernel openblas --csv >traced.csv
    is_json run.json
    [ "$(grep -c '"name":"potrf"' run.json) $(grep -c '"name":"trsm"' run.json)" = '5 10' ]
    [ "$(grep -o '"kernel".*"tid":[0-9]*' run.json | sed 's/.*://' | sort -u | xargs)" = '0 1 2' ]
    tilelib-test dall --n 70 --nb 0,16 --threads 2 --csv | column bits >plain
    TILELIB_TRACE=run.json tilelib-test dall --n 70 --nb 0,16 --threads 2 --csv | column bits | diff - plain
    TILELIB_TRACE=/no/such/folder exits 2 'TILELIB_TRACE must name a file' tilelib-test dpotrf
}

test_the_timer_draws_and_rates_a_call() {
    tilelib-time dpotrf --n 300 --nb 30 --threads 1,2 --rounds 1 --efficiency --trace t.json --gantt t.svg --csv |
        holds 'v("efficiency") > 0 && v("load_balance") <= 1 && v("serialization") <= 1 && v("transfer") <= 1 &&
            (v("threads") > 1 || v("load_balance") * v("serialization") == 1)'
    is_json t.json.2
    grep -q '>thread 1<' t.svg.2
    # Each step of a solve with one column waits for the last, whoever runs it.
    tilelib-time dtrsm --m 400 --n 1 --nb 200 --threads 2 --rounds 1 --efficiency --csv | holds 'v("serialization") < 1'
    exits 2 'No such file' tilelib-time dpotrf --n 9 --gantt /no/such/folder
}

test_cholesky_has_its_known_work_and_critical_path() {
    tilelib-model bounds potrf --tiles 2:12:1,30 --workers 1,30 --weights 1,3,3,6 --csv |
        holds '(v("work") * v("workers") / v("tiles")^3 - 1)^2 < 1e-16 && v("critical_path") == 9 * v("tiles") - 10 &&
            v("alap") >= v("work") && v("alap") >= v("critical_path")'
    tilelib-model bounds getrf --tiles 8 --workers 4 --weights 1,3,3,6 --words 1e4 --csv |
        holds '(v("work") * 4 / (2 * 8^3) - 1)^2 < 1e-3 && (v("words") / (2 * 2048^3 / 300) - 1)^2 < 1e-16'
    tilelib-model bounds geqrf --tiles 4 --nb 32 --csv | holds 'v("critical_path") > 0 && v("alap") >= v("work")'
}

test_no_schedule_beats_a_bound() {
    least='v("bound") * (1 - 1e-9)'
    for weights in 1,3,3,6 12,3,1,2 5,0.1,7,0; do
        tilelib-model schedule potrf --tiles 1,2,7,13 --workers 1,2,5,40 --weights $weights --bandwidth 0.1,1e9 --svg s.svg --csv |
            holds "$(for policy in static eager prio dmda dmdas dmdasd; do echo -n "v(\"$policy\") >= $least && "; done) 1"
    done
    grep -q '>dmdasd<' s.svg
    tilelib-model schedule potrf --tiles 6 --workers 1 --weights 1,3,3,6 --csv | holds 'v("static") == 216 && v("dmda") == 216'
}

test_the_static_schedule_is_near_its_bound() {
    tilelib-model schedule potrf --n 4000,16000 --workers 7,64 --weights 1,3,3,6 --csv |
        holds 'v("static") <= 1.1 * v("bound") && (v("n") < 16000 || v("static_busy") >= 0.85)'
}

test_the_model_names_bad_input() {
    exits 2 'name a command' tilelib-model
    exits 2 'takes one of potrf and not' tilelib-model schedule gemm --tiles 3
    exits 2 'give either --tiles or --n' tilelib-model bounds potrf
    exits 2 'takes four times' tilelib-model bounds potrf --tiles 3 --weights 1,2
    exits 2 'takes no --ranks' tilelib-model bounds potrf --tiles 3 --ranks 2
    exits 2 'too large' tilelib-model bounds potrf --tiles 9999 --weights 1,3,3,6
}

test_the_simulator_sends_what_the_plan_says() {
    for routine in potrf gemm; do
        tilelib-model plan $routine --n 2000 --ranks 16 --gflops 50 --bandwidth 1 --csv | grep -E '^routine|,yes,' >plan.csv
        LAYOUTS=auto "$checkout/timing/cluster/run" "$build/bin/simulate" $routine 2000 50 1 16 |
            holds "v(\"bytes_sent\") == $(column bytes_sent <plan.csv) && v(\"seconds\") >= 0.99 * $(column load <plan.csv)"
    done
}
