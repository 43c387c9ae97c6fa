// The correctness driver.
#include <inttypes.h>

#include "driver/sweep.h"
#include "runtime/clock.h"

static outcome test_case_once(lib_context *ctx, const routine *r, const problem *original,
                              problem_source source, table *row) {
    (void)source;
    const uint64_t inputs = problem_hash(r, original, false);
    problem result = problem_copy(r, original);
    const usage before = usage_since(ctx, (usage){0});
    const int64_t start = clock_nanoseconds();
    const int info = problem_call(r, ctx, NULL, &result);
    const double seconds = max_over_ranks(1e-9 * (double)(clock_nanoseconds() - start));

    verdict v = problem_judge(r, original, &result, info, false);
    if (problem_hash(r, original, false) != inputs)
        v.fault = "an input was written";
    char bits[20];
    snprintf(bits, sizeof bits, "x%08" PRIx64, problem_hash(r, &result, true) >> 32U);
    table_number(row, "seconds", 9, "%.3e", seconds);
    table_number(row, "gflops", 7, "%.2f", 1e-9 * flops_of(r, original) / seconds);
    table_text(row, "bits", 9, bits);
    table_number(row, "info", 0, "%d", info);
    problem_free_copy(r, &result);
    return (outcome){info, v, usage_since(ctx, before)};
}

int main(int argc, char **argv) {
    static const driver tester = {
        .name = "tilelib-test",
        .summary = "Calls each routine once a case. A case passes if its scaled residual is at "
                   "most 30, as in\n"
                   "LAPACK's tests, and nothing but its result was written. 'bits' is a hash of "
                   "the result.",
        .examples = "  tilelib-test dpotrf --n 1:300:37 --uplo L,U --threads 1,2,7 --nb 8,64\n"
                    "  tilelib-test dposv --matrix stiffness.mtx\n"
                    "  tilelib-test all --family cond,graded,covariance\n"
                    "  mpirun -np 6 tilelib-test pdpotrf --n 500 --layout 2d,2.5d,sbc,auto\n"};
    request q = read_command_line(&tester, argc, argv);
    return run_sweep(&q, test_case_once);
}
