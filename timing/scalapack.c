#include "scalapack.h"

#include <math.h>

static problem on_blacs_grid(const reference *library, const routine *r, problem_source source,
                             int p, int q, int block) {
    test_case c = *source.parameters;
    c.of[P_LAYOUT] = (value){.word = "2d"};
    c.of[P_GRID].given = true;
    c.of[P_NB].number = block;
    snprintf(c.of[P_GRID].word, LONGEST_WORD, "%dx%d", p, q);
    problem made = problem_new(r, &c, source.file);
    int *context = &made.grid->blacs_context;
    ((void (*)(int, int, int *))reference_symbol(library, "Cblacs_get"))(-1, 0, context);
    ((void (*)(int *, const char *, int, int))reference_symbol(library, "Cblacs_gridinit"))(
        context, made.grid->column_major ? "C" : "R", p, q);
    return made;
}

void free_scalapack_problem(const reference *library, problem *p) {
    if (p->grid->blacs_context >= 0)
        ((void (*)(int))reference_symbol(library, "Cblacs_gridexit"))(p->grid->blacs_context);
    problem_free(p);
}

static double trial(const contender *who, const routine *r, problem p) {
    stopwatch watch = stopwatch_new(r, &p);
    const double seconds = time_trial(&watch, who).warm;
    stopwatch_free(&watch);
    free_scalapack_problem(who->library, &p);
    return seconds;
}

// The squarest grid of all the ranks, either way round.
problem best_scalapack_problem(const contender *who, const routine *r, problem_source source) {
    const int ranks = rank_count();
    int side = (int)sqrt(ranks);
    while (ranks % side != 0)
        side--;
    double fastest = (double)INFINITY;
    int best_p = side;
    int best_block = 0;
    for (int p = side; p > 0; p = p < ranks / p ? ranks / p : 0)
        for (int block = 32; block <= 512; block *= 2) {
            const double seconds =
                trial(who, r, on_blacs_grid(who->library, r, source, p, ranks / p, block));
            if (seconds < fastest) {
                fastest = seconds;
                best_p = p;
                best_block = block;
            }
        }
    return on_blacs_grid(who->library, r, source, best_p, ranks / best_p, best_block);
}
