// How each serial row calls the library.
#include "driver/typed/calls.h"

#include "driver/rows/irregular.h"

#define ARRAY(name) p->x[name].entries, p->x[name].ld
#define VECTOR(name) p->x[name].entries

// A call may be repeated on one problem.
static lib_tile_factors **emptied(lib_tile_factors **handle) {
    if (handle) {
        lib_tile_factors_destroy(*handle);
        *handle = NULL;
    }
    return handle;
}

CALL(gemm, ROUTINE(gemm)(ctx, p->transa, p->transb, p->m, p->n, p->k, ALPHA, ARRAY(A), ARRAY(B),
                         BETA, ARRAY(C)))
CALL(syrk, ROUTINE(syrk)(ctx, p->uplo, p->trans, p->n, p->k, ALPHA, ARRAY(A), BETA, ARRAY(B)))
CALL(syr2k,
     ROUTINE(syr2k)(ctx, p->uplo, p->trans, p->n, p->k, ALPHA, ARRAY(A), ARRAY(B), BETA, ARRAY(C)))
CALL(symm,
     ROUTINE(symm)(ctx, p->side, p->uplo, p->m, p->n, ALPHA, ARRAY(A), ARRAY(B), BETA, ARRAY(C)))
CALL(trsm, ROUTINE(trsm)(ctx, p->side, p->uplo, p->transa, p->diag, p->m, p->n, ALPHA, ARRAY(A),
                         ARRAY(B)))
CALL(trmm, ROUTINE(trmm)(ctx, p->side, p->uplo, p->transa, p->diag, p->m, p->n, ALPHA, ARRAY(A),
                         ARRAY(B)))
CALL(potrf, ROUTINE(potrf)(ctx, p->uplo, p->n, ARRAY(A)))
CALL(potrs, ROUTINE(potrs)(ctx, p->uplo, p->n, p->nrhs, ARRAY(A), ARRAY(B)))
CALL(posv, ROUTINE(posv)(ctx, p->uplo, p->n, p->nrhs, ARRAY(A), ARRAY(B)))
CALL(trtri, ROUTINE(trtri)(ctx, p->uplo, p->diag, p->n, ARRAY(A)))
CALL(lauum, ROUTINE(lauum)(ctx, p->uplo, p->n, ARRAY(A)))
CALL(potri, ROUTINE(potri)(ctx, p->uplo, p->n, ARRAY(A)))
CALL(getrf, ROUTINE(getrf)(ctx, p->m, p->n, ARRAY(A), VECTOR(B)))
CALL(getrs, ROUTINE(getrs)(ctx, p->trans, p->n, p->nrhs, ARRAY(A), VECTOR(B), ARRAY(C)))
CALL(gesv, ROUTINE(gesv)(ctx, p->n, p->nrhs, ARRAY(A), VECTOR(B), ARRAY(C)))
CALL(getri, ROUTINE(getri)(ctx, p->n, ARRAY(A), VECTOR(B)))
CALL(geqrf, ROUTINE(geqrf)(ctx, p->m, p->n, ARRAY(A), VECTOR(B)))
CALL(gelqf, ROUTINE(gelqf)(ctx, p->m, p->n, ARRAY(A), VECTOR(B)))
CALL(orgqr, OF_Q(gqr)(ctx, p->m, p->n, p->k, ARRAY(A), VECTOR(B)))
CALL(orglq, OF_Q(glq)(ctx, p->m, p->n, p->k, ARRAY(A), VECTOR(B)))
CALL(ormqr, OF_Q(mqr)(ctx, p->side, p->trans, p->m, p->n, p->k, ARRAY(A), VECTOR(B), ARRAY(C)))
CALL(ormlq, OF_Q(mlq)(ctx, p->side, p->trans, p->m, p->n, p->k, ARRAY(A), VECTOR(B), ARRAY(C)))
CALL(gels, ROUTINE(gels)(ctx, p->trans, p->m, p->n, p->nrhs, ARRAY(A), ARRAY(B)))
CALL(geqrf_tiled, ROUTINE(geqrf_tiled)(ctx, p->m, p->n, ARRAY(A), emptied(p->handle)))
CALL(ormqr_tiled,
     OF_Q(mqr_tiled)(ctx, p->trans, p->m, p->n, p->nrhs, ARRAY(A), *p->handle, ARRAY(C)))
CALL(geqrs_tiled, ROUTINE(geqrs_tiled)(ctx, p->m, p->n, p->nrhs, ARRAY(A), *p->handle, ARRAY(C)))
CALL(getrf_incpiv, ROUTINE(getrf_incpiv)(ctx, p->n, ARRAY(A), emptied(p->handle)))
CALL(getrs_incpiv, ROUTINE(getrs_incpiv)(ctx, p->n, p->nrhs, ARRAY(A), *p->handle, ARRAY(C)))
CALL(lange, ROUTINE(lange)(ctx, p->norm, p->m, p->n, ARRAY(A), VECTOR(B)))
CALL(lansy, ROUTINE(lansy)(ctx, p->norm, p->uplo, p->n, ARRAY(A), VECTOR(B)))
CALL(lantr, ROUTINE(lantr)(ctx, p->norm, p->uplo, p->diag, p->m, p->n, ARRAY(A), VECTOR(B)))
CALL(lacpy, ROUTINE(lacpy)(ctx, p->uplo, p->m, p->n, ARRAY(A), ARRAY(B)))
CALL(laset, ROUTINE(laset)(ctx, p->uplo, p->m, p->n, ALPHA, BETA, ARRAY(A)))
CALL(pocon, ROUTINE(pocon)(ctx, p->uplo, p->n, ARRAY(A), (real)p->alpha, VECTOR(B)))
CALL(gecon, ROUTINE(gecon)(ctx, p->norm, p->n, ARRAY(A), (real)p->alpha, VECTOR(B)))
#if IS_COMPLEX
CALL(herk, ROUTINE(herk)(ctx, p->uplo, p->trans, p->n, p->k, (real)p->alpha, ARRAY(A),
                         (real)p->beta, ARRAY(B)))
CALL(her2k, ROUTINE(her2k)(ctx, p->uplo, p->trans, p->n, p->k, ALPHA, ARRAY(A), ARRAY(B),
                           (real)p->beta, ARRAY(C)))
CALL(hemm,
     ROUTINE(hemm)(ctx, p->side, p->uplo, p->m, p->n, ALPHA, ARRAY(A), ARRAY(B), BETA, ARRAY(C)))
CALL(lanhe, ROUTINE(lanhe)(ctx, p->norm, p->uplo, p->n, ARRAY(A), VECTOR(B)))
#endif

#if !IS_SINGLE
CALL(sposv, MIXED(posv)(ctx, p->uplo, p->n, p->nrhs, ARRAY(A), ARRAY(B), ARRAY(C), &(int){0}))
CALL(sgesv, MIXED(gesv)(ctx, p->n, p->nrhs, ARRAY(A), VECTOR(B), ARRAY(C), ARRAY(D), &(int){0}))
#endif

#define BATCH ((const batch_state *)p->state)
// NOLINTNEXTLINE(bugprone-macro-parentheses): it takes a type
#define ARRAYS(type, name) (type *const *)BATCH->arrays[name], BATCH->ld[name]
#define MEMBERS BATCH->count, BATCH->info
#define TILES ((const tile_state *)p->state)

CALL(potrf_batch, ROUTINE(potrf_batch)(ctx, p->uplo, BATCH->sizes[1], ARRAYS(scalar, A), MEMBERS))
CALL(posv_batch, ROUTINE(posv_batch)(ctx, p->uplo, BATCH->sizes[1], BATCH->sizes[2],
                                     ARRAYS(scalar, A), ARRAYS(scalar, B), MEMBERS))
CALL(getrf_batch, ROUTINE(getrf_batch)(ctx, BATCH->sizes[0], BATCH->sizes[1], ARRAYS(scalar, A),
                                       (int64_t *const *)BATCH->arrays[B], MEMBERS))
CALL(gemm_batch, ROUTINE(gemm_batch)(ctx, p->transa, p->transb, BATCH->sizes[0], BATCH->sizes[1],
                                     BATCH->sizes[2], ALPHA, ARRAYS(const scalar, A),
                                     ARRAYS(const scalar, B), BETA, ARRAYS(scalar, C), MEMBERS))
CALL(potrf_irregular, ROUTINE(potrf_irregular)(ctx, TILES->a))
CALL(potrs_irregular,
     ROUTINE(potrs_irregular)(ctx, TILES->a, TILES->x.cols, TILES->x.entries, TILES->x.ld))

const named_call TYPED(calls)[] = {NAMED(gemm),
                                   NAMED(syrk),
                                   NAMED(syr2k),
                                   NAMED(symm),
                                   NAMED(trsm),
                                   NAMED(trmm),
                                   NAMED(potrf),
                                   NAMED(potrs),
                                   NAMED(posv),
                                   NAMED(trtri),
                                   NAMED(lauum),
                                   NAMED(potri),
                                   NAMED(getrf),
                                   NAMED(getrs),
                                   NAMED(gesv),
                                   NAMED(getri),
                                   NAMED(geqrf),
                                   NAMED(gelqf),
                                   NAMED(orgqr),
                                   NAMED(orglq),
                                   NAMED(ormqr),
                                   NAMED(ormlq),
                                   NAMED(gels),
                                   NAMED(geqrf_tiled),
                                   NAMED(ormqr_tiled),
                                   NAMED(geqrs_tiled),
                                   NAMED(getrf_incpiv),
                                   NAMED(getrs_incpiv),
                                   NAMED(lange),
                                   NAMED(lansy),
                                   NAMED(lantr),
                                   NAMED(lacpy),
                                   NAMED(laset),
                                   NAMED(pocon),
                                   NAMED(gecon),
                                   NAMED(potrf_batch),
                                   NAMED(posv_batch),
                                   NAMED(getrf_batch),
                                   NAMED(gemm_batch),
                                   {"potrf_band", call_potrf_irregular},
                                   NAMED(potrf_irregular),
                                   NAMED(potrs_irregular),
#if !IS_SINGLE && !IS_COMPLEX
                                   {"gemm_tasks", multiply_as_tasks},
#endif
#if IS_COMPLEX
                                   NAMED(herk),
                                   NAMED(her2k),
                                   NAMED(hemm),
                                   NAMED(lanhe),
#endif
#if !IS_SINGLE
                                   NAMED(sposv),
                                   NAMED(sgesv),
#endif
                                   {0}};
