// The distributed level 3 and Cholesky entry points. Each is its serial namesake on the same
// transposed views.
#include "dist/routines.h"

#include "api/mpi/typed/matrix.h"

// Updates that are emulated gain little from more depth than this. A sweep does its in-group
// updates by FMA, so its groups stay a small part of the matrix.
static int64_t deepest_product(int64_t k) {
    return min64(k, 4096);
}

static int64_t deepest_sweep(int64_t n) {
    return min64(n / 8, 2048);
}

// ---- Products ----

static int64_t multiply_text(dist_job *job, const void *arguments) {
    const dist_product *p = arguments;
    if (p->c->rows == 0 || p->c->cols == 0)
        return 0;
    const bool has_terms = p->alpha != 0 && p->a->cols > 0;
    if (has_terms)
        dist_multiply(job, p);
    else
        dist_scale(job, p->c, p->part, p->beta);
    if (IS_COMPLEX && p->part != PART_ALL && p->conjugates_a != p->conjugates_b &&
        (has_terms || p->beta != 1))
        dist_make_diagonal_real(job, p->c);
    return 0;
}

static int multiply(dist_call *call, const dist_product *p, const char *routine,
                    const char *flags) {
    const int info = dist_call_run(call, multiply_text, p, p->a ? deepest_product(p->a->cols) : 0);
    dist_call_report(call, info, routine, flags);
    return info;
}

int PARALLEL(gemm)(lib_comm *comm, char transa, char transb, scalar alpha, const matrix_handle *a,
                   const matrix_handle *b, scalar beta, matrix_handle *c) {
    const bool a_transposed = !is_flag(transa, 'N');
    const bool b_transposed = !is_flag(transb, 'N');
    const bool a_good = belongs_to(a, comm);
    const bool b_good =
        a_good && belongs_to(b, comm) && rows_of(b, b_transposed) == cols_of(a, a_transposed);
    const bool c_good = b_good && belongs_to(c, comm) &&
                        rows_of(c, false) == rows_of(a, a_transposed) &&
                        cols_of(c, false) == cols_of(b, b_transposed);
    const opinion own = {
        first_bad(7,
                  (bool[]){is_trans(transa), is_trans(transb), true, a_good, b_good, true, c_good}),
        {mark_of_trans(transa), mark_of_trans(transb), mark_of_coefficient((coefficient)alpha),
         mark_of_matrix(a), mark_of_matrix(b), mark_of_coefficient((coefficient)beta),
         mark_of_matrix(c)}};
    dist_call call;
    dist_product p = {.alpha = (coefficient)alpha,
                      .beta = (coefficient)beta,
                      .part = PART_ALL,
                      .conjugates_a = is_flag(transa, 'C'),
                      .conjugates_b = is_flag(transb, 'C')};
    if (dist_call_begin(&call, comm, own)) {
        p.a = add_operand(&call, &a->entries, a_transposed);
        p.b = add_operand(&call, &b->entries, !b_transposed);
        p.c = add_operand(&call, &c->entries, false);
    }
    return multiply(&call, &p, "p" ROUTINE_NAME("gemm"), (char[]){transa, transb, '\0'});
}

static int rank_update(lib_comm *comm, const char *routine, bool hermitian, char uplo, char trans,
                       scalar alpha, const matrix_handle *a, scalar beta, matrix_handle *c) {
    const bool transposed = !is_flag(trans, 'N');
    const bool a_good = belongs_to(a, comm);
    const bool c_good = a_good && is_square(c, comm) && rows_of(c, false) == rows_of(a, transposed);
    const opinion own = {
        first_bad(6, (bool[]){is_uplo(uplo), is_trans_by(trans, hermitian ? 'C' : 'T'), true,
                              a_good, true, c_good}),
        {mark_of_flag(uplo), transposed, mark_of_coefficient((coefficient)alpha), mark_of_matrix(a),
         mark_of_coefficient((coefficient)beta), mark_of_matrix(c)}};
    dist_call call;
    dist_product p = {.alpha = (coefficient)alpha, .beta = (coefficient)beta, .part = PART_LOWER};
    // The upper triangle of A A^H is the lower one of conj(A) A^T.
    p.conjugates_a = hermitian && transposed != is_flag(uplo, 'U');
    p.conjugates_b = hermitian && !p.conjugates_a;
    if (dist_call_begin(&call, comm, own)) {
        p.a = p.b = add_operand(&call, &a->entries, transposed);
        p.c = add_operand(&call, &c->entries, is_flag(uplo, 'U'));
    }
    return multiply(&call, &p, routine, (char[]){uplo, trans, '\0'});
}

int PARALLEL(syrk)(lib_comm *comm, char uplo, char trans, scalar alpha, const matrix_handle *a,
                   scalar beta, matrix_handle *c) {
    return rank_update(comm, "p" ROUTINE_NAME("syrk"), false, uplo, trans, alpha, a, beta, c);
}

#if IS_COMPLEX
int PARALLEL(herk)(lib_comm *comm, char uplo, char trans, real alpha, const matrix_handle *a,
                   real beta, matrix_handle *c) {
    return rank_update(comm, "p" ROUTINE_NAME("herk"), true, uplo, trans, alpha, a, beta, c);
}
#endif

// ---- Solves ----

static int64_t trsm_text(dist_job *job, const void *arguments) {
    const dist_system *s = arguments;
    if (s->alpha == 0)
        dist_scale(job, s->x, PART_ALL, 0);
    else if (s->x->rows > 0 && s->x->cols > 0)
        dist_trsm(job, s);
    return 0;
}

int PARALLEL(trsm)(lib_comm *comm, char side, char uplo, char transa, char diag, scalar alpha,
                   const matrix_handle *a, matrix_handle *b) {
    const bool left = is_flag(side, 'L');
    const bool unit = is_flag(diag, 'U');
    const bool transposed = is_flag(transa, 'N') != left;
    const bool a_good = is_square(a, comm);
    const bool b_good = a_good && belongs_to(b, comm) && cols_of(b, left) == rows_of(a, false);
    const opinion own = {
        first_bad(7, (bool[]){left || is_flag(side, 'R'), is_uplo(uplo), is_trans(transa),
                              unit || is_flag(diag, 'N'), true, a_good, b_good}),
        {left, mark_of_flag(uplo), mark_of_trans(transa), unit,
         mark_of_coefficient((coefficient)alpha), mark_of_matrix(a), mark_of_matrix(b)}};
    dist_call call;
    dist_system s = {.alpha = (coefficient)alpha,
                     .part = is_flag(uplo, 'L') != transposed ? PART_LOWER : PART_UPPER,
                     .unit_diagonal = unit,
                     .conjugates_t = is_flag(transa, 'C')};
    if (dist_call_begin(&call, comm, own)) {
        s.t = add_operand(&call, &a->entries, transposed);
        s.x = add_operand(&call, &b->entries, left);
    }
    const int info = dist_call_run(&call, trsm_text, &s, s.t ? deepest_sweep(s.t->rows) : 0);
    dist_call_report(&call, info, "p" ROUTINE_NAME("trsm"),
                     (char[]){side, uplo, transa, diag, '\0'});
    return info;
}

// ---- Cholesky ----

typedef struct {
    const dist_matrix *l, *rows_of_b; // B^T; NULL if there is nothing to solve
    bool factors;
} cholesky_call;

static int64_t cholesky_text(dist_job *job, const void *arguments) {
    const cholesky_call *c = arguments;
    const int64_t info = c->factors && c->l->rows > 0 ? dist_potrf(job, c->l) : 0;
    if (info != 0 || !c->rows_of_b)
        return info;
    dist_matrix l_transposed = *c->l;
    transpose_matrix(&l_transposed);
    const bool is_upper = c->l->transposed; // and so the factor of the conjugate of A
    // Y^T L^T = B^T
    trsm_text(job, &(dist_system){c->l, c->rows_of_b, 1, PART_LOWER, false, is_upper});
    // X^T conj(L) = Y^T
    return trsm_text(job,
                     &(dist_system){&l_transposed, c->rows_of_b, 1, PART_UPPER, false, !is_upper});
}

static int cholesky(lib_comm *comm, const char *routine, char uplo, const matrix_handle *a,
                    const matrix_handle *b, bool factors, bool solves) {
    const bool a_good = is_square(a, comm);
    const bool b_good =
        !solves || (a_good && belongs_to(b, comm) && rows_of(b, false) == rows_of(a, false));
    const opinion own = {first_bad(3, (bool[]){is_uplo(uplo), a_good, b_good}),
                         {mark_of_flag(uplo), mark_of_matrix(a), mark_of_matrix(b)}};
    dist_call call;
    cholesky_call c = {.factors = factors};
    if (dist_call_begin(&call, comm, own)) {
        c.l = add_operand(&call, &a->entries, is_flag(uplo, 'U'));
        c.rows_of_b = solves ? add_operand(&call, &b->entries, true) : NULL;
    }
    const int info = dist_call_run(&call, cholesky_text, &c, c.l ? deepest_sweep(c.l->rows) : 0);
    dist_call_report(&call, info, routine, (char[]){uplo, '\0'});
    return info;
}

int PARALLEL(potrf)(lib_comm *comm, char uplo, matrix_handle *a) {
    return cholesky(comm, "p" ROUTINE_NAME("potrf"), uplo, a, NULL, true, false);
}

int PARALLEL(potrs)(lib_comm *comm, char uplo, const matrix_handle *a, matrix_handle *b) {
    return cholesky(comm, "p" ROUTINE_NAME("potrs"), uplo, a, b, false, true);
}

int PARALLEL(posv)(lib_comm *comm, char uplo, matrix_handle *a, matrix_handle *b) {
    return cholesky(comm, "p" ROUTINE_NAME("posv"), uplo, a, b, true, true);
}
