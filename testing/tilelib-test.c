// The correctness driver.
#include <inttypes.h>

#include "driver/sweep.h"
#include "runtime/clock.h"

static outcome test_case_once(lib_context *ctx, const routine *r, const problem *original,
                              table *row) {
    const uint64_t inputs = problem_hash(r, original, false);
    problem result = problem_copy(r, original);
    const int64_t emulated_before = lib_context_emulated_flops(ctx);
    const int64_t start = clock_nanoseconds();
    const int info = r->call(ctx, &result);
    const double seconds = 1e-9 * (double)(clock_nanoseconds() - start);

    verdict v = problem_judge(r, original, &result, info, false);
    if (problem_hash(r, original, false) != inputs)
        v.fault = "an input was written";
    char bits[20];
    snprintf(bits, sizeof bits, "x%08" PRIx64, problem_hash(r, &result, true) >> 32U);
    table_number(row, "seconds", 9, "%.3e", seconds);
    table_number(row, "gflops", 7, "%.2f", 1e-9 * r->flops(original) / seconds);
    table_text(row, "bits", 9, bits);
    table_number(row, "info", 0, "%d", info);
    problem_free_copy(r, &result);
    return (outcome){info, v, (double)(lib_context_emulated_flops(ctx) - emulated_before)};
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
                    "  tilelib-test all --family cond,graded,covariance\n"};
    request q = read_command_line(&tester, argc, argv);
    return run_sweep(&q, test_case_once);
}
