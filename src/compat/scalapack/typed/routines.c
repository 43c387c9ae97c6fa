// The distributed routines, under ScaLAPACK's names. Each decision rests on what all ranks are
// given alike, or is agreed by tilelib; so all pass a call on, or none.
#include "compat/scalapack/grid.h"
#include "compat/typed/fortran.h"

#define SCALAPACK(name) JOINED(p, PRECISION, name##_)

// The arguments for a block of a distributed array.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares parameters
#define BLOCK(x) scalar *x, size i##x, size j##x, size desc##x
#define PASSED(x) x, i##x, j##x, desc##x

typedef struct {
    scalar *data;
    size i, j, descriptor;
    int rows, cols;
} block;

enum { MOST_BLOCKS = 3 };

typedef struct {
    const blacs_grid *grid;
    ROUTINE(matrix) * arrays[MOST_BLOCKS], *of[MOST_BLOCKS];
} opened;

static bool is_letter(flag given, char letter) {
    return (*given & ~0x20) == letter;
}

static block turned_unless(bool plain, block b) {
    return plain ? b : (block){b.data, b.i, b.j, b.descriptor, b.cols, b.rows};
}

// False if the call is not for tilelib. The blocks end with one that has no descriptor.
static bool open_blocks(opened *o, double multiply_adds, const block blocks[MOST_BLOCKS]) {
    const int context = describe(blocks[0].descriptor).context;
    *o = (opened){.grid = grid_of(context)};
    if (!o->grid || 2 * PARTS * PARTS * multiply_adds < o->grid->least_flops)
        return false;
    for (int x = 0; x < MOST_BLOCKS && blocks[x].descriptor; x++) {
        const block *b = &blocks[x];
        const description d = describe(b->descriptor);
        const lib_layout layout = layout_on(o->grid, &d);
        if (!d.is_supported || d.context != context ||
            ROUTINE(matrix_wrap)(o->grid->comm, &layout, d.rows, d.cols, b->data, d.lld,
                                 &o->arrays[x]) != 0 ||
            ROUTINE(matrix_view)(o->grid->comm, o->arrays[x], *b->i - INT64_C(1),
                                 *b->j - INT64_C(1), b->rows, b->cols, &o->of[x]) != 0)
            return false;
    }
    return true;
}

static int close_blocks(opened *o, int info) {
    for (int x = 0; x < MOST_BLOCKS; x++) {
        ROUTINE(matrix_destroy)(o->of[x]);
        ROUTINE(matrix_destroy)(o->arrays[x]);
    }
    return info;
}

// The info of `call`, which has the blocks in `o`.
#define ON_BLOCKS(multiply_adds, call, ...)                                                        \
    close_blocks(&o, open_blocks(&o, multiply_adds, (block[MOST_BLOCKS]){__VA_ARGS__})             \
                         ? (call)                                                                  \
                         : NOT_SERVED)

// ---- PBLAS ----

EXPORT(void, SCALAPACK(gemm), flag transa, flag transb, size m, size n, size k, const scalar *alpha,
       BLOCK(a), BLOCK(b), const scalar *beta, BLOCK(c)) {
    opened o;
    OR_PASS_ON(ON_BLOCKS((double)*m * *n * *k,
                         PARALLEL(gemm)(o.grid->comm, *transa, *transb, *alpha, o.of[0], o.of[1],
                                        *beta, o.of[2]),
                         turned_unless(is_letter(transa, 'N'), (block){PASSED(a), *m, *k}),
                         turned_unless(is_letter(transb, 'N'), (block){PASSED(b), *k, *n}),
                         {PASSED(c), *m, *n}),
               SCALAPACK(gemm), transa, transb, m, n, k, alpha, PASSED(a), PASSED(b), beta,
               PASSED(c));
}

EXPORT(void, SCALAPACK(trsm), flag side, flag uplo, flag transa, flag diag, size m, size n,
       const scalar *alpha, BLOCK(a), BLOCK(b)) {
    const int order = is_letter(side, 'L') ? *m : *n;
    opened o;
    OR_PASS_ON(ON_BLOCKS((double)*m * *n * order / 2,
                         PARALLEL(trsm)(o.grid->comm, *side, *uplo, *transa, *diag, *alpha, o.of[0],
                                        o.of[1]),
                         {PASSED(a), order, order}, {PASSED(b), *m, *n}),
               SCALAPACK(trsm), side, uplo, transa, diag, m, n, alpha, PASSED(a), PASSED(b));
}

#define RANK_UPDATE(name, type)                                                                    \
    EXPORT(void, SCALAPACK(name), flag uplo, flag trans, size n, size k, const type *alpha,        \
           BLOCK(a), const type *beta, BLOCK(c)) {                                                 \
        opened o;                                                                                  \
        OR_PASS_ON(ON_BLOCKS((double)*n **n **k / 2,                                               \
                             PARALLEL(name)(o.grid->comm, *uplo, *trans, *alpha, o.of[0], *beta,   \
                                            o.of[1]),                                              \
                             turned_unless(is_letter(trans, 'N'), (block){PASSED(a), *n, *k}),     \
                             {PASSED(c), *n, *n}),                                                 \
                   SCALAPACK(name), uplo, trans, n, k, alpha, PASSED(a), beta, PASSED(c));         \
    }

RANK_UPDATE(syrk, scalar)
#if IS_COMPLEX
RANK_UPDATE(herk, real)
#endif

// ---- Cholesky ----

// ScaLAPACK's own conditions, whose errors a program may count on. `descb` may be NULL.
static bool is_aligned(size ia, size ja, size desca, size ib, size descb) {
    const lib_layout a = describe(desca).layout;
    if (desca[0] != 1 || a.mb <= 0 || a.mb != a.nb || (*ia - 1) % a.mb != 0 ||
        (*ja - 1) % a.nb != 0)
        return false;
    if (!descb)
        return true;
    const lib_layout b = describe(descb).layout;
    return descb[0] == 1 && b.mb == a.mb && *ib == *ia && b.first_row == a.first_row;
}

// In the symmetric layout if that is wanted and there is memory for it, and otherwise in place.
static int factor(const opened *o, char uplo, int n) {
    lib_comm *comm = o->grid->comm;
    ROUTINE(matrix) *moved = NULL;
    int info = NOT_SERVED;
    if (factors_in_sbc(o->grid) &&
        ROUTINE(matrix_create)(comm, &(lib_layout){LIB_LAYOUT_SBC, .symmetric = true}, n, n,
                               &moved) == 0 &&
        ROUTINE(matrix_redistribute)(comm, o->of[0], moved) == 0)
        info = PARALLEL(potrf)(comm, uplo, moved);
    if (info >= 0 && ROUTINE(matrix_redistribute)(comm, moved, o->of[0]) != 0)
        info = NOT_SERVED;
    ROUTINE(matrix_destroy)(moved);
    return info >= 0 ? info : PARALLEL(potrf)(comm, uplo, o->of[0]);
}

EXPORT(void, SCALAPACK(potrf), flag uplo, size n, BLOCK(a), int *info) {
    opened o;
    OR_PASS_ON(*info = is_aligned(ia, ja, desca, NULL, NULL)
                           ? ON_BLOCKS((double)*n * *n * *n / 6, factor(&o, *uplo, *n),
                                       {PASSED(a), *n, *n})
                           : NOT_SERVED,
               SCALAPACK(potrf), uplo, n, PASSED(a), info);
}

EXPORT(void, SCALAPACK(potrs), flag uplo, size n, size nrhs, BLOCK(a), BLOCK(b), int *info) {
    opened o;
    OR_PASS_ON(*info = is_aligned(ia, ja, desca, ib, descb)
                           ? ON_BLOCKS((double)*n * *n * (*nrhs + 8.0),
                                       PARALLEL(potrs)(o.grid->comm, *uplo, o.of[0], o.of[1]),
                                       {PASSED(a), *n, *n}, {PASSED(b), *n, *nrhs})
                           : NOT_SERVED,
               SCALAPACK(potrs), uplo, n, nrhs, PASSED(a), PASSED(b), info);
}

// Once both blocks are known to be good, it is the two calls above; either may be passed on.
EXPORT(void, SCALAPACK(posv), flag uplo, size n, size nrhs, BLOCK(a), BLOCK(b), int *info) {
    opened o;
    const bool is_good =
        is_aligned(ia, ja, desca, ib, descb) && (is_letter(uplo, 'L') || is_letter(uplo, 'U'));
    OR_PASS_ON(is_good ? ON_BLOCKS((double)*n * *n * (*n / 6.0 + *nrhs), 0, {PASSED(a), *n, *n},
                                   {PASSED(b), *n, *nrhs})
                       : NOT_SERVED,
               SCALAPACK(posv), uplo, n, nrhs, PASSED(a), PASSED(b), info);
    if (refusal == 0)
        SCALAPACK(potrf)(uplo, n, PASSED(a), info);
    if (refusal == 0 && *info == 0)
        SCALAPACK(potrs)(uplo, n, nrhs, PASSED(a), PASSED(b), info);
}
