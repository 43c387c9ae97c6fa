// The distributed rows of the table. Each is its serial namesake's, with other calls.
#include "driver/mpi/powers.h"
#include "driver/mpi/ranks.h"

static int call_gemm(lib_context *ctx, const problem *p) {
    (void)ctx;
    return lib_pdgemm(world, p->transa, p->transb, p->alpha, matrix_of(p, A), matrix_of(p, B),
                      p->beta, matrix_of(p, C));
}

static int call_syrk(lib_context *ctx, const problem *p) {
    (void)ctx;
    return lib_pdsyrk(world, p->uplo, p->trans, p->alpha, matrix_of(p, A), p->beta,
                      matrix_of(p, B));
}

static int call_trsm(lib_context *ctx, const problem *p) {
    (void)ctx;
    return lib_pdtrsm(world, p->side, p->uplo, p->transa, p->diag, p->alpha, matrix_of(p, A),
                      matrix_of(p, B));
}

static int call_potrf(lib_context *ctx, const problem *p) {
    (void)ctx;
    return lib_pdpotrf(world, p->uplo, matrix_of(p, A));
}

static int call_potrs(lib_context *ctx, const problem *p) {
    (void)ctx;
    return lib_pdpotrs(world, p->uplo, matrix_of(p, A), matrix_of(p, B));
}

static int call_posv(lib_context *ctx, const problem *p) {
    (void)ctx;
    return lib_pdposv(world, p->uplo, matrix_of(p, A), matrix_of(p, B));
}

// ---- ScaLAPACK, on operands in a 2D layout ----

typedef struct {
    double *data;
    int descriptor[9];
} local_array;

enum { LLD = 8 };

// The first tile starts the local array.
static void note_first_tile(void *array, int64_t i, int64_t j, const dense *tile) {
    local_array *a = array;
    (void)i;
    (void)j;
    if (!a->data) {
        a->data = tile->data;
        a->descriptor[LLD] = (int)tile->ld;
    }
}

static local_array local_array_of(const problem *p, int x) {
    const dense *a = &p->x[x];
    const int tile = (int)p->grid->tile;
    local_array local = {NULL,
                         {1, p->grid->blacs_context, (int)a->rows, (int)a->cols, tile, tile, 0, 0,
                          (int)a->rows + 1}};
    visit_tiles(a, note_first_tile, &local);
    return local;
}

#define ARRAY(a) (a).data, INT(1), INT(1), (a).descriptor
#define ARRAY_TYPES void *, in, in, in

static void scalapack_gemm(fortran_routine *f, const problem *p) {
    const local_array a = local_array_of(p, A);
    const local_array b = local_array_of(p, B);
    const local_array c = local_array_of(p, C);
    ((void (*)(in, in, in, in, in, in, ARRAY_TYPES, ARRAY_TYPES, in, ARRAY_TYPES))f)(
        &p->transa, &p->transb, INT(p->m), INT(p->n), INT(p->k), &p->alpha, ARRAY(a), ARRAY(b),
        &p->beta, ARRAY(c));
}

static void scalapack_syrk(fortran_routine *f, const problem *p) {
    const local_array a = local_array_of(p, A);
    const local_array c = local_array_of(p, B);
    ((void (*)(in, in, in, in, in, ARRAY_TYPES, in, ARRAY_TYPES))f)(
        &p->uplo, &p->trans, INT(p->n), INT(p->k), &p->alpha, ARRAY(a), &p->beta, ARRAY(c));
}

static void scalapack_trsm(fortran_routine *f, const problem *p) {
    const local_array a = local_array_of(p, A);
    const local_array b = local_array_of(p, B);
    ((void (*)(in, in, in, in, in, in, in, ARRAY_TYPES, ARRAY_TYPES))f)(
        &p->side, &p->uplo, &p->transa, &p->diag, INT(p->m), INT(p->n), &p->alpha, ARRAY(a),
        ARRAY(b));
}

static void scalapack_potrf(fortran_routine *f, const problem *p) {
    const local_array a = local_array_of(p, A);
    ((void (*)(in, in, ARRAY_TYPES, int *, size_t))f)(&p->uplo, INT(p->n), ARRAY(a), INT(0), 1);
}

static void scalapack_system(fortran_routine *f, const problem *p) {
    const local_array a = local_array_of(p, A);
    const local_array b = local_array_of(p, B);
    ((void (*)(in, in, in, ARRAY_TYPES, ARRAY_TYPES, int *, size_t))f)(
        &p->uplo, INT(p->n), INT(p->nrhs), ARRAY(a), ARRAY(b), INT(0), 1);
}

const routine *distributed_routine(size_t index) {
    static routine rows[] = {
        {.name = "pdgemm", .call = call_gemm, .call_fortran = scalapack_gemm},
        {.name = "pdsyrk", .call = call_syrk, .call_fortran = scalapack_syrk},
        {.name = "pdtrsm", .call = call_trsm, .call_fortran = scalapack_trsm},
        {.name = "pdpotrf", .call = call_potrf, .call_fortran = scalapack_potrf},
        {.name = "pdpotrs", .call = call_potrs, .call_fortran = scalapack_system},
        {.name = "pdposv", .call = call_posv, .call_fortran = scalapack_system}};
    if (index >= COUNT(rows))
        return index == COUNT(rows) ? &powers_routine : NULL;
    routine row = *find_routine(rows[index].name + 1);
    row.name = rows[index].name;
    row.call = rows[index].call;
    row.call_fortran = rows[index].call_fortran;
    row.distributed = true;
    rows[index] = row;
    return &rows[index];
}
