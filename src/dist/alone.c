// Small calls whose operands are each one tile, all on one rank. That rank calls the threaded
// routine: planning the messages would take longer than the arithmetic.
#include "dist/alone.h"

#include "static/routines.h"

static bool is_one_small_tile(const dist_matrix *a) {
    return (max64(a->rows, a->cols) <= LONE_ORDER || is_small_and_skinny(a->rows, a->cols)) &&
           end_of(block_around(a->row_deal, 0)) >= a->rows &&
           end_of(block_around(a->col_deal, 0)) >= a->cols;
}

static bool lie_together(const dist_matrix *a, const dist_matrix *b) {
    return is_one_small_tile(a) && is_one_small_tile(b) && owner_of(a, 0, 0) == owner_of(b, 0, 0);
}

static bool works(const dist_job *job, const dist_matrix *a) {
    return !job->rehearsing && piece_with(&a->own, 0, 0);
}

static operand tile_of(const dist_matrix *a, bool conjugates) {
    const operand tile = part_of(piece_with(&a->own, 0, 0), whole(a->rows), whole(a->cols));
    return conjugates ? conjugate_operand(tile) : tile;
}

bool multiply_alone(dist_job *job, const dist_product *p) {
    if (!lie_together(p->a, p->c) || !lie_together(p->b, p->c))
        return false;
    job->stationary = job->options.stationary == ANY_ROLE ? OF_C : job->options.stationary;
    if (works(job, p->c))
        emulated_multiply(
            job->team, &(product){tile_of(p->a, p->conjugates_a), tile_of(p->b, p->conjugates_b),
                                  tile_of(p->c, false).view, p->alpha, p->beta, .part = p->part});
    return true;
}

bool solve_alone(dist_job *job, const dist_system *s) {
    if (!lie_together(s->t, s->x))
        return false;
    if (works(job, s->x))
        emulated_trsm(job->team,
                      &(triangular_system){tile_of(s->t, s->conjugates_t), tile_of(s->x, false),
                                           s->alpha, s->part, s->unit_diagonal});
    return true;
}

bool cholesky_alone(dist_job *job, const dist_matrix *a, int64_t *pivot) {
    if (!is_one_small_tile(a))
        return false;
    if (works(job, a)) {
        const operand tile = tile_of(a, false);
        const int64_t info = emulated_potrf(job->team, &tile.view);
        *pivot = info > 0 ? info : *pivot;
    }
    return true;
}
