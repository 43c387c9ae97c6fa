// The cost of a task that does nothing, beside that of an OpenMP task with the same dependencies.
// Each reads two cells and writes a third. Usage: empty_tasks TASKS
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "driver/support.h"
#include "runtime/clock.h"
#include "tilelib_task.h"

enum { MOST_CELLS = 1 << 16, ROUNDS = 5 };

static double cells[MOST_CELLS][8];
static volatile int never;

typedef struct {
    const char *name;
    int64_t cells;
    bool is_random;
} graph;

// A stencil on a ring of cells, or any three.
static void cells_of_task(graph g, int64_t task, const double *chosen[3]) {
    uint64_t random = (uint64_t)task;
    const uint64_t bits = g.is_random ? random_bits(&random) : 0;
    for (unsigned i = 0; i < 3; i++)
        chosen[i] =
            cells[(g.is_random ? bits >> 20 * i : (uint64_t)task + i) & (uint64_t)(g.cells - 1)];
}

static int do_nothing(lib_task *self, void *const arguments[]) {
    (void)self;
    (void)arguments;
    return never;
}

static void run_ours(graph g, int64_t count) {
    lib_tasks *tasks = NULL;
    int info = lib_tasks_create(NULL, NULL, &tasks);
    for (int64_t task = 0; task < count; task++) {
        const double *x[3];
        cells_of_task(g, task, x);
        const lib_argument arguments[] = {lib_bytes(LIB_INPUT, x[0], sizeof cells[0]),
                                          lib_bytes(LIB_INPUT, x[2], sizeof cells[0]),
                                          lib_bytes(LIB_INOUT, x[1], sizeof cells[0])};
        lib_task_insert(tasks, do_nothing, 3, arguments, NULL);
    }
    info = info ? info : lib_tasks_wait(tasks);
    if (info != 0)
        die("%s", lib_strerror(info));
    lib_tasks_destroy(tasks);
}

static void run_openmp(graph g, int64_t count) {
#pragma omp parallel num_threads(lib_context_threads(NULL))
#pragma omp single
    for (int64_t task = 0; task < count; task++) {
        const double *x[3];
        cells_of_task(g, task, x);
#pragma omp task depend(in : *x[0], *x[2]) depend(inout : *x[1])
        do_nothing(NULL, NULL);
    }
}

static double microseconds_each(void (*run)(graph, int64_t), graph g, int64_t count) {
    usleep(200000); // the other side's threads go idle
    const int64_t start = clock_nanoseconds();
    run(g, count);
    return 1e-3 * (double)(clock_nanoseconds() - start) / (double)count;
}

static double peak_mebibytes(void) {
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    return (double)used.ru_maxrss / 1024;
}

int main(int argc, char **argv) {
    static const graph graphs[] = {{"a chain on 4 cells", 4, false},
                                   {"a stencil on 1024 cells", 1024, false},
                                   {"random, on 64 cells", 64, true},
                                   {"random, on 65536 cells", MOST_CELLS, true}};
    const int64_t count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1)
        die("give the number of tasks");
    if (lib_context_threads(NULL) < 2) { // on one, libgomp runs out of memory
        printf("This needs two threads.\n");
        return 0;
    }
    run_ours(graphs[3], count);
    const double peak = peak_mebibytes();
    run_ours(graphs[3], 50 * count);
    printf("Peak memory: %.1f MiB after %ld tasks, %.1f MiB after %ld.\n\n", peak, (long)count,
           peak_mebibytes(), 50 * (long)count);
    printf("| Graph | Microseconds a task | OpenMP's | Ratio |\n|---|--:|--:|--:|\n");
    for (const graph *g = graphs; g < graphs + COUNT(graphs); g++) {
        double ours[ROUNDS];
        double theirs[ROUNDS];
        double ratios[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            theirs[round] = microseconds_each(run_openmp, *g, count);
            ours[round] = microseconds_each(run_ours, *g, count);
            ratios[round] = theirs[round] / ours[round];
        }
        printf("| %s | %.2f | %.2f | **%.1f** |\n", g->name, median(ours, ROUNDS),
               median(theirs, ROUNDS), median(ratios, ROUNDS));
    }
    return 0;
}
