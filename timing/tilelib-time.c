// The timing driver.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "driver/sweep.h"
#include "scalapack.h"
#include "stopwatch.h"
#include "timeline.h"

enum { MOST_REFERENCES = 8, MOST_ROUNDS = 1000 };

enum { REF, THROUGH, ROUNDS, TRACE, GANTT, EFFICIENCY };

static driver_option options[] = {
    {.spec = {"ref", PATH,
              .help = "a BLAS/LAPACK or ScaLAPACK to time beside ours; repeat it for more"}},
    {.spec = {"through", PATH, .help = "a drop-in of ours, to call instead of the native API"}},
    {.spec = {"rounds", WHOLE, "5", 1, MOST_ROUNDS, .help = "timings of each side"}},
    {.spec = {"trace", PATH, .help = "a file for the trace of one more call, as Chrome's JSON"}},
    {.spec = {"gantt", PATH, .help = "the same as an SVG"}},
    {.spec = {"efficiency", SWITCH, .help = "print the POP factors of that call"}},
};

static reference references[MOST_REFERENCES], drop_in;
static size_t reference_count, rounds = 5;

// A reference at one thread count.
typedef struct {
    contender who;
    stopwatch *watch;
    problem own_problem; // ScaLAPACK's, with its stopwatch
    stopwatch own_watch;
    double trial, seconds[MOST_ROUNDS], ratios[MOST_ROUNDS];
} rival;

typedef struct {
    rival all[2 * MOST_REFERENCES];
    size_t count;
    double first; // the shortest first call of a library
    const char *fault;
} rivals;

static void check_rival(rivals *field, const stopwatch *watch) {
    if (problem_judge(watch->routine, watch->original, &watch->copies[0], 0, true).fault)
        field->fault = "the reference gave a wrong result";
}

static void enter_scalapack(rivals *field, const routine *r, problem_source source, int threads) {
    for (; field->count < reference_count; field->count++) {
        rival *other = &field->all[field->count];
        other->who = (contender){NULL, &references[field->count], threads};
        other->own_problem = best_scalapack_problem(&other->who, r, source);
        other->own_watch = stopwatch_new(r, &other->own_problem);
        other->watch = &other->own_watch;
        time_single_call(other->watch, &other->who);
        check_rival(field, other->watch);
    }
}

// Tries each reference on all threads and on one, and keeps those that could be the fastest.
// One thread has no chance where all take half a second.
static void choose_rivals(rivals *field, stopwatch *watch, int threads) {
    double fastest = (double)INFINITY;
    size_t tried = 0;
    for (const reference *library = references; library < references + reference_count; library++)
        for (int t = threads; t > 0; t = t > 1 && library->set_threads && fastest < 0.5) {
            rival *r = &field->all[tried++];
            r->who = (contender){NULL, library, t};
            r->watch = watch;
            const trial_times times = time_trial(watch, &r->who);
            if (t == threads && (tried == 1 || times.first < field->first))
                field->first = times.first;
            r->trial = times.warm;
            fastest = fmin(fastest, r->trial);
            check_rival(field, watch);
        }
    for (size_t i = 0; i < tried; i++)
        if (field->all[i].trial <= 1.3 * fastest)
            field->all[field->count++].who = field->all[i].who;
}

// The rival that we lead by the least.
static void report_best_rival(rivals *field, double flops, table *row) {
    rival *best = &field->all[0];
    for (rival *r = field->all; r < field->all + field->count; r++)
        if (median(r->ratios, rounds) < median(best->ratios, rounds))
            best = r;
    table_text(row, "ref", 24, best->who.library->name);
    if (best->own_problem.grid) {
        table_text(row, "ref_grid", 0, best->own_problem.grid->name);
        table_number(row, "ref_nb", 0, "%d", (int)best->own_problem.grid->tile);
    } else {
        table_number(row, "ref_first", 0, "%.3e", field->first);
    }
    table_number(row, "ref_threads", 0, "%d", best->who.threads);
    table_number(row, "ref_gflops", 0, "%.2f", 1e-9 * flops / median(best->seconds, rounds));
    table_number(row, "ratio", 0, "%.3f", median(best->ratios, rounds));
    table_number(row, "min", 5, "%.2f", best->ratios[0]);
    table_number(row, "max", 5, "%.2f", best->ratios[rounds - 1]);
}

// No other library has the routine.
static void report_no_rival(const routine *r, table *row) {
    table_text(row, "ref", 24, "");
    if (r->distributed) {
        table_text(row, "ref_grid", 0, "");
        table_text(row, "ref_nb", 0, "");
    } else {
        table_text(row, "ref_first", 0, "");
    }
    static const char *const headings[] = {"ref_threads", "ref_gflops", "ratio", "min", "max"};
    for (size_t i = 0; i < COUNT(headings); i++)
        table_text(row, headings[i], 5, "");
}

// The first case writes to the path as given, and later ones to path.2 and so on.
static const char *path_for_case(int option, int cases) {
    static char path[4200];
    snprintf(path, sizeof path, cases > 1 ? "%s.%d" : "%s", options[option].values.values[0].path,
             cases);
    return path;
}

// A first call wakes the workers.
static void trace_one_call(lib_context *ctx, stopwatch *watch, table *row) {
    static int cases;
    const routine *r = watch->routine;
    run_timeline t;
    char title[80];
    problem_restore(r, &watch->copies[0], watch->original);
    problem_call(r, ctx, NULL, &watch->copies[0]);
    problem_restore(r, &watch->copies[0], watch->original);
    timeline_begin(&t);
    watch->info = problem_call(r, ctx, NULL, &watch->copies[0]);
    timeline_end(&t);
    cases++;
    snprintf(title, sizeof title, "%s, n = %ld", r->name, (long)watch->original->n);
    if (options[TRACE].values.count > 0 && is_first_rank())
        write_json(&t, path_for_case(TRACE, cases));
    if (options[GANTT].values.count > 0 && is_first_rank())
        write_gantt(&t, title, path_for_case(GANTT, cases));
    if (options[EFFICIENCY].is_on) {
        const efficiency e = efficiency_of(&t);
        table_number(row, "load_balance", 0, "%.3f", e.load_balance);
        table_number(row, "serialization", 0, "%.3f", e.serialization);
        table_number(row, "transfer", 0, "%.3f", e.transfer);
        table_number(row, "efficiency", 0, "%.3f", e.load_balance * e.serialization * e.transfer);
    }
    free(t.events);
}

static outcome time_case(lib_context *ctx, const routine *r, const problem *original,
                         problem_source source, table *row) {
    const contender us = {ctx, drop_in.handle ? &drop_in : NULL, 0};
    if (us.library && (r->distributed || r->methods || !r->call_fortran))
        die("--through: %s is not in the drop-in for BLAS and LAPACK", r->name);
    stopwatch watch = stopwatch_new(r, original);
    rivals *field = allocate(1, sizeof *field);
    double seconds[MOST_ROUNDS];

    lib_context_release(ctx);
    const usage before = usage_since(ctx, (usage){0});
    const double first = time_single_call(&watch, &us);
    const usage used = usage_since(ctx, before);
    if (r->call_fortran && r->distributed)
        enter_scalapack(field, r, source, threads_per_rank(ctx));
    else if (r->call_fortran)
        choose_rivals(field, &watch, r->parameters & USES(P_COUNT) ? 1 : lib_context_threads(ctx));
    for (size_t round = 0; round < rounds; round++) {
        for (rival *other = field->all; other < field->all + field->count; other++)
            other->seconds[round] = time_warm_calls(other->watch, &other->who);
        seconds[round] = time_warm_calls(&watch, &us);
        for (rival *other = field->all; other < field->all + field->count; other++)
            other->ratios[round] = other->seconds[round] / seconds[round];
    }

    outcome result = {watch.info, problem_judge(r, original, &watch.copies[0], watch.info, true),
                      used};
    if (!result.verdict.fault)
        result.verdict.fault = field->fault;
    table_number(row, "first", 9, "%.3e", first);
    table_number(row, "seconds", 9, "%.3e", median(seconds, rounds));
    table_number(row, "gflops", 7, "%.2f", 1e-9 * flops_of(r, original) / median(seconds, rounds));
    if (field->count > 0)
        report_best_rival(field, flops_of(r, original), row);
    else if (reference_count > 0)
        report_no_rival(r, row);
    if (options[TRACE].values.count + options[GANTT].values.count > 0 || options[EFFICIENCY].is_on)
        trace_one_call(ctx, &watch, row);
    for (rival *other = field->all; r->distributed && other < field->all + field->count; other++)
        free_scalapack_problem(other->who.library, &other->own_problem);
    free(field);
    stopwatch_free(&watch);
    return result;
}

int main(int argc, char **argv) {
    static const driver timer = {
        .name = "tilelib-time",
        .summary = "Times each routine: its first call, and the median of warm calls. With --ref, "
                   "the sides take\n"
                   "turns, and 'ratio' is our speed over the fastest reference, each at the better "
                   "of one thread\n"
                   "and all; 'min' and 'max' are its spread. The result that was timed is checked.",
        .examples = "  tilelib-time dpotrf --n 16,64,250,1000 --uplo L,U --ref libopenblas.so.0\n"
                    "  tilelib-time dgemm --n 1000:8000:1000 --ref /path/to/libmkl_rt.so --csv\n"
                    "  mpirun -np 8 tilelib-time pdpotrf --n 8000 --grid 2x4,2x2x2 --ref "
                    "libscalapack-openmpi.so\n",
        .options = options,
        .option_count = COUNT(options)};
    request q = read_command_line(&timer, argc, argv);
    const value_list *paths = &options[REF].values;
    const value_list *given_rounds = &options[ROUNDS].values;
    const value_list *through = &options[THROUGH].values;
    if (paths->count > MOST_REFERENCES || given_rounds->count > 1 || through->count > 1)
        die("give at most %d of --ref, and one each of --rounds and --through", MOST_REFERENCES);
    for (parameter_id id = P_KERNEL; id < PARAMETERS && through->count > 0; id++)
        if (q.lists[id].count > 0)
            die("--%s does not reach a drop-in: set the TILELIB_ variables", parameters[id].name);
    if (through->count > 0)
        drop_in = reference_load(through->values[0].path);
    if (given_rounds->count > 0)
        rounds = (size_t)given_rounds->values[0].number;

    remember_affinity();
    for (; reference_count < paths->count; reference_count++)
        references[reference_count] =
            (q.routines[0]->distributed ? reference_load_scalapack
                                        : reference_load)(paths->values[reference_count].path);
    restore_affinity();
    return run_sweep(&q, time_case);
}
