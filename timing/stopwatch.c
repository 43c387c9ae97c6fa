#include "stopwatch.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/distributed.h"
#include "runtime/clock.h"

// With OMP_PROC_BIND, a reference pins the calling thread, and our workers would inherit that.
// So each side gets its own mask back when its turn comes.
typedef struct {
    cpu_set_t cpus[8];
} affinity;

static affinity own_affinity, pinned_affinity;

void remember_affinity(void) {
    sched_getaffinity(0, sizeof own_affinity, own_affinity.cpus);
    pinned_affinity = own_affinity;
}

static void switch_affinity(bool pinned) {
    affinity now;
    sched_getaffinity(0, sizeof now, now.cpus);
    if (!CPU_EQUAL_S(sizeof now, now.cpus, own_affinity.cpus))
        pinned_affinity = now;
    sched_setaffinity(0, sizeof now, pinned ? pinned_affinity.cpus : own_affinity.cpus);
}

void restore_affinity(void) {
    switch_affinity(false);
}

static int64_t cpu_nanoseconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

// Threads spin for up to 200 ms after a call, on the cores that the next contender needs. The
// pause spans a scheduler tick, since a running thread's time is booked only then.
static void wait_for_idle_threads(void) {
    for (int pause = 0; pause < 100; pause++) {
        int64_t before = cpu_nanoseconds();
        usleep(11000);
        if (cpu_nanoseconds() - before < 500000)
            return;
    }
}

// Returns the reference's routine, or NULL for tilelib.
static fortran_routine *take_turn(const stopwatch *s, const contender *who) {
    const reference *library = who->library;
    if (library && library->set_threads)
        library->set_threads(who->threads);
    switch_affinity(library && library->uses_openmp);
    wait_for_idle_threads();
    return library ? reference_routine(library, s->routine) : NULL;
}

static double time_row(stopwatch *s, const contender *who, fortran_routine *function, int calls) {
    for (int i = 0; i < calls; i++)
        problem_restore(s->routine, &s->copies[i], s->original);
    const bool is_on_grid = !s->original->grid || s->original->grid->blacs_context >= 0;
    max_over_ranks(0);
    const int64_t start = clock_nanoseconds();
    for (int i = 0; i < calls; i++) {
        if (!function)
            s->info = problem_call(s->routine, who->ctx, NULL, &s->copies[i]);
        else if (is_on_grid)
            problem_call(s->routine, NULL, function, &s->copies[i]);
    }
    return max_over_ranks(1e-9 * (double)(clock_nanoseconds() - start) / calls);
}

double time_single_call(stopwatch *s, const contender *who) {
    return time_row(s, who, take_turn(s, who), 1);
}

double time_warm_calls(stopwatch *s, const contender *who) {
    enum { MOST_ROWS = 2000, WINDOW_NS = 30000000 };
    double seconds[MOST_ROWS];
    size_t rows = 0;
    fortran_routine *function = take_turn(s, who);
    const int64_t deadline = clock_nanoseconds() + WINDOW_NS;
    do
        seconds[rows++] = time_row(s, who, function, s->copy_count);
    while (rows < MOST_ROWS && max_over_ranks(clock_nanoseconds() >= deadline) == 0);
    return median(seconds, rows);
}

trial_times time_trial(stopwatch *s, const contender *who) {
    const double first = time_single_call(s, who);
    return (trial_times){first, first < 0.5 ? time_warm_calls(s, who) : first};
}

stopwatch stopwatch_new(const routine *r, const problem *original) {
    enum { CACHED_BYTES = 32 << 10 };
    stopwatch s = {.routine = r, .original = original};
    size_t bytes = 1;
    for (int x = 0; x < OPERANDS; x++)
        bytes += dense_bytes(&original->x[x]);
    do
        s.copies[s.copy_count++] = problem_copy(r, original);
    while (!r->distributed && !r->methods && s.copy_count < MOST_COPIES &&
           (size_t)(s.copy_count + 1) * bytes <= CACHED_BYTES);
    return s;
}

void stopwatch_free(stopwatch *s) {
    while (s->copy_count > 0)
        problem_free_copy(s->routine, &s->copies[--s->copy_count]);
}
