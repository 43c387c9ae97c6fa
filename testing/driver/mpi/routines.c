// The distributed rows of the table. Each is its serial namesake's, with other calls.
#include "driver/mpi/powers.h"
#include "driver/mpi/ranks.h"

// ---- ScaLAPACK, on operands in a 2D layout ----

typedef struct {
    void *data;
    int descriptor[9];
} local_array;

enum { LLD = 8 };

// The first tile starts the local array.
static void note_first_tile(void *array, int64_t i, int64_t j, const dense *tile) {
    local_array *a = array;
    (void)i;
    (void)j;
    if (!a->data) {
        a->data = tile->entries;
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
        &p->transa, &p->transb, INT(p->m), INT(p->n), INT(p->k), SCALAR(p->alpha), ARRAY(a),
        ARRAY(b), SCALAR(p->beta), ARRAY(c));
}

static void scalapack_syrk(fortran_routine *f, const problem *p) {
    const local_array a = local_array_of(p, A);
    const local_array c = local_array_of(p, B);
    ((void (*)(in, in, in, in, in, ARRAY_TYPES, in, ARRAY_TYPES))f)(
        &p->uplo, &p->trans, INT(p->n), INT(p->k), SCALAR(p->alpha), ARRAY(a), SCALAR(p->beta),
        ARRAY(c));
}

static void scalapack_trsm(fortran_routine *f, const problem *p) {
    const local_array a = local_array_of(p, A);
    const local_array b = local_array_of(p, B);
    ((void (*)(in, in, in, in, in, in, in, ARRAY_TYPES, ARRAY_TYPES))f)(
        &p->side, &p->uplo, &p->transa, &p->diag, INT(p->m), INT(p->n), SCALAR(p->alpha), ARRAY(a),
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
    static const routine rows[] = {{.stem = "gemm", .call_fortran = scalapack_gemm},
                                   {.stem = "syrk", .call_fortran = scalapack_syrk},
                                   {.stem = "herk", .call_fortran = scalapack_syrk},
                                   {.stem = "trsm", .call_fortran = scalapack_trsm},
                                   {.stem = "potrf", .call_fortran = scalapack_potrf},
                                   {.stem = "potrs", .call_fortran = scalapack_system},
                                   {.stem = "posv", .call_fortran = scalapack_system},
                                   {.stem = "powers"}};
    static routine table[COUNT(rows) * PRECISIONS];
    static size_t count;
    for (size_t i = 0; i < COUNT(table) && (i > 0 || count == 0); i++) {
        const routine *row = &rows[i / PRECISIONS];
        const precision p = (precision)(i % PRECISIONS);
        const routine *serial = row->call_fortran ? serial_routine(p, row->stem) : &powers_routine;
        if (serial) {
            table[count] = in_precision(serial, p, api_in(p)->calls, true);
            table[count++].call_fortran = row->call_fortran;
        }
    }
    return index < count ? &table[index] : NULL;
}
