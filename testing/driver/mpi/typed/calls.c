// How each distributed row calls the library, and makes its matrices.
#include "driver/typed/calls.h"

#include "driver/mpi/ranks.h"

#define MATRIX(name) p->x[name].shards->matrix

CALL(gemm,
     PARALLEL(gemm)(world, p->transa, p->transb, ALPHA, MATRIX(A), MATRIX(B), BETA, MATRIX(C)))
CALL(syrk, PARALLEL(syrk)(world, p->uplo, p->trans, ALPHA, MATRIX(A), BETA, MATRIX(B)))
CALL(trsm, PARALLEL(trsm)(world, p->side, p->uplo, p->transa, p->diag, ALPHA, MATRIX(A), MATRIX(B)))
CALL(potrf, PARALLEL(potrf)(world, p->uplo, MATRIX(A)))
CALL(potrs, PARALLEL(potrs)(world, p->uplo, MATRIX(A), MATRIX(B)))
CALL(posv, PARALLEL(posv)(world, p->uplo, MATRIX(A), MATRIX(B)))
CALL(powers, PARALLEL(powers)(world, p->grid->stencil, MATRIX(B)))
#if IS_COMPLEX
CALL(herk,
     PARALLEL(herk)(world, p->uplo, p->trans, (real)p->alpha, MATRIX(A), (real)p->beta, MATRIX(B)))
#endif

static const named_call calls[] = {NAMED(gemm),  NAMED(syrk), NAMED(trsm),   NAMED(potrf),
                                   NAMED(potrs), NAMED(posv), NAMED(powers),
#if IS_COMPLEX
                                   NAMED(herk),
#endif
                                   {0}};

// ---- Matrices ----

static int create(const lib_layout *layout, int64_t m, int64_t n, void **a) {
    ROUTINE(matrix) *made = NULL;
    const int info = ROUTINE(matrix_create)(world, layout, m, n, &made);
    *a = made;
    return info;
}

static int view(void *a, int64_t i, int64_t j, int64_t m, int64_t n, void **block) {
    ROUTINE(matrix) *made = NULL;
    const int info = ROUTINE(matrix_view)(world, a, i, j, m, n, &made);
    *block = made;
    return info;
}

static void destroy(void *a) {
    ROUTINE(matrix_destroy)(a);
}

static lib_layout layout_of(const void *a) {
    return ROUTINE(matrix_layout)(a);
}

static int scatter(int root, const dense *array, void *a) {
    return ROUTINE(matrix_scatter)(world, root, array->entries, array->ld, a);
}

static int gather(int root, const dense *array, const void *a) {
    return ROUTINE(matrix_gather)(world, root, array->entries, array->ld, a);
}

typedef struct {
    tile_visitor *visit;
    void *user;
} forwarding;

static void forward_tile(void *to, int64_t i, int64_t j, int64_t rows, int64_t cols, scalar *data,
                         int64_t ld) {
    const forwarding *f = to;
    f->visit(
        f->user, i, j,
        &(dense){{data}, rows, cols, ld, .precision = IS_SINGLE * SINGLE + IS_COMPLEX * COMPLEX});
}

static void visit(void *a, tile_visitor *visitor, void *user) {
    ROUTINE(matrix_visit)(a, forward_tile, &(forwarding){visitor, user});
}

static int create_stencil(const void *diagonals, const int64_t *offsets, int ghost_steps,
                          void **a) {
    ROUTINE(stencil) *made = NULL;
    const int info = ROUTINE(stencil_create)(world, diagonals, offsets, ghost_steps, &made);
    *a = made;
    return info;
}

static void destroy_stencil(void *a) {
    ROUTINE(stencil_destroy)(a);
}

const distributed_api TYPED(distributed) = {calls,          create,         view,   destroy,
                                            layout_of,      scatter,        gather, visit,
                                            create_stencil, destroy_stencil};
