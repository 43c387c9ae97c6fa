// Iterative refinement, after Langou, Langou, Luszczek, Kurzak, Buttari and Dongarra. LAPACK stops
// at a backward error of sqrt(n) u. This goes on to 2 u while the error still halves, which is what
// a factorization in double precision would give.
#include "static/refine.h"

#include <float.h>

#include "static/norms.h"
#include "static/routines.h"
#include "static/solve.h"
#include "static/tiling.h"

typedef struct {
    pipeline base;
    const mixed_system *system;
    matrix factors, correction; // in single precision
    matrix residual;
    double *sizes; // for norms; NULL if there is no workspace
    int steps;
} refinement;

static bool is_hermitian(const refinement *r) {
    return r->system->pivots.count == 0;
}

static double largest_entry(const refinement *r, executor *e, matrix a) {
    return static_norm(e, &a, &(norm_pass){LARGEST, .results = r->sizes});
}

static double norm_of_a(const refinement *r, executor *e) {
    const matrix *a = &r->system->a;
    if (!is_hermitian(r))
        return static_norm(e, a, &(norm_pass){ROW_SUMS, .results = r->sizes});
    const matrix stored = as_stored(*a);
    return static_norm(e, &stored,
                       &(norm_pass){COLUMN_SUMS, a->transposed ? PART_UPPER : PART_LOWER,
                                    .symmetric = true, .real_diagonal = true, .results = r->sizes});
}

// A zero pivot of LU shows as a solution that is not finite.
static bool factor(const refinement *r, executor *e) {
    static_copy(e, &r->factors, is_hermitian(r) ? PART_LOWER : PART_ALL, &r->system->a);
    if (is_hermitian(r))
        return emulated_potrf(e, &r->factors) == 0;
    static_getrf(e, &r->factors, r->system->pivots);
    return true;
}

// X = beta X + A^-1 R
static void correct(const refinement *r, executor *e, const matrix *residual, coefficient beta) {
    const triangular_factors factors =
        is_hermitian(r) ? cholesky_factors(r->factors) : lu_factors(r->factors, r->system->pivots);
    static_copy(e, &r->correction, PART_ALL, residual);
    static_solve(e, &factors, &r->correction);
    static_copy(e, &r->residual, PART_ALL, &r->correction);
    r->residual.kernels->accumulate(&r->system->x, PART_ALL, beta, &r->residual);
}

// Sets R = B - A X, and returns the largest |r| / |x| of its columns.
static double find_residual(const refinement *r, executor *e) {
    const mixed_system *s = r->system;
    product p = {in_place(s->a), in_place(transpose(s->x)), r->residual, -1, 1, .hermitian = true};
    p.a.view.conjugated = s->a.transposed;
    static_copy(e, &r->residual, PART_ALL, &s->b);
    (is_hermitian(r) ? static_symm : emulated_multiply)(e, &p);
    double worst = 0;
    for (range j = {0, 1}; j.first < s->x.cols; j.first++) {
        const double size = largest_entry(r, e, cols_of_view(r->residual, j));
        worst =
            larger_size(worst, size == 0 ? 0 : size / largest_entry(r, e, cols_of_view(s->x, j)));
    }
    return worst;
}

static int refine(const refinement *r, executor *e) {
    const mixed_system *s = r->system;
    const double norm = norm_of_a(r, e);
    if (!(larger_size(norm, largest_entry(r, e, s->b)) <= (double)FLT_MAX))
        return OUT_OF_RANGE;
    if (!factor(r, e))
        return NOT_FACTORED;
    // LAPACK's bound, which sizes a complex entry by |Re| + |Im|: up to sqrt(2) times its modulus.
    const double allowed = sqrt((double)s->a.rows / s->a.kernels->parts);
    double last = (double)INFINITY;
    for (int step = 0; step < -NOT_CONVERGED; step++) {
        correct(r, e, step == 0 ? &s->b : &r->residual, step > 0);
        const double error = find_residual(r, e) / norm / 0x1p-53;
        if (error <= fmin(2, allowed / 2) || (error <= allowed && error > last / 2))
            return step;
        if (!isfinite(error))
            return NOT_FACTORED;
        last = error;
    }
    return NOT_CONVERGED;
}

static int64_t conduct(pipeline *base, executor *inner) {
    refinement *r = (refinement *)base;
    r->steps = r->sizes ? refine(r, inner) : NOT_TRIED;
    return 0;
}

// The columns start on cache lines.
static matrix take_like(arena *memory, matrix like, const kernel_table *kernels) {
    like.kernels = kernels;
    like.ld = round_up(like.rows, 64 / kernels->element_size);
    like.data = arena_take(memory, (size_t)(like.ld * like.cols * kernels->element_size));
    return like;
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    refinement *r = (refinement *)base;
    const mixed_system *s = r->system;
    base->workers =
        workers_for(request, bytes_of(&s->a) * (double)(s->a.rows + s->b.cols), INT64_MAX);
    base->spare_bytes = 0;
    r->sizes = NULL;
    if (request.lean)
        return;
    const size_t before = memory->used;
    r->factors = take_like(memory, s->a, s->single);
    r->correction = take_like(memory, s->b, s->single);
    r->residual = take_like(memory, s->b, s->b.kernels);
    r->sizes = (double *)arena_take(memory, (size_t)max64(s->b.rows, s->b.cols) * sizeof *r->sizes);
    base->spare_bytes = spare_beside(base, request, memory->used - before);
}

int static_refine(executor *e, const mixed_system *system) {
    refinement r = {{.plan = plan,
                     .conduct = conduct,
                     .operand_bytes = bytes_of(&system->a) + 2 * bytes_of(&system->b)},
                    .system = system};
    e->execute(e, &r.base);
    return r.steps;
}
