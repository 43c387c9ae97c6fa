// Johnson's 3D product as a user of the scheduler would write it: a task for each product of two
// tiles, and a reduction along the depth.
#include "driver/problem.h"
#include "driver/rows/irregular.h"
#include "kernels/matrix.h"

typedef struct {
    lib_context *ctx;
    int64_t m, n, k, lda, ldb;
} tile_product;

static int multiply_tiles(lib_task *self, void *const arguments[]) {
    const tile_product *t = arguments[0];
    (void)self;
    return lib_dgemm(t->ctx, 'N', 'N', t->m, t->n, t->k, 1, arguments[1], t->lda, arguments[2],
                     t->ldb, 1, arguments[3], t->m);
}

static lib_argument tile_of(lib_access access, const dense *a, int64_t i, int64_t j, int64_t rows,
                            int64_t cols) {
    lib_argument tile = lib_block(access, at(a, i, j), rows, cols, a->ld, sizeof(double));
    tile.add = lib_add_doubles;
    return tile;
}

int multiply_as_tasks(lib_context *ctx, const problem *p) {
    const int64_t size = p->tasks->tile;
    lib_tasks *tasks = NULL;
    int info = lib_tasks_create(ctx, &p->tasks->options, &tasks);
    if (info != 0)
        return info;
    for (int64_t j = 0; j < p->n; j += size)
        for (int64_t i = 0; i < p->m; i += size)
            for (int64_t l = 0; l < p->k; l += size) {
                const tile_product t = {ctx,
                                        min64(size, p->m - i),
                                        min64(size, p->n - j),
                                        min64(size, p->k - l),
                                        p->x[A].ld,
                                        p->x[B].ld};
                const lib_argument arguments[] = {lib_bytes(LIB_VALUE, &t, sizeof t),
                                                  tile_of(LIB_INPUT, &p->x[A], i, l, t.m, t.k),
                                                  tile_of(LIB_INPUT, &p->x[B], l, j, t.k, t.n),
                                                  tile_of(LIB_REDUCTION, &p->x[C], i, j, t.m, t.n)};
                lib_task_insert(tasks, multiply_tiles, 4, arguments, NULL);
            }
    info = lib_tasks_wait(tasks);
    p->tasks->report = lib_tasks_get_report(tasks);
    lib_tasks_destroy(tasks);
    return info;
}

routine task_row(const routine *gemm) {
    routine r = *gemm;
    r.stem = "gemm_tasks";
    r.peer_stem = "gemm";
    r.parameters =
        USES(P_M) | USES(P_K) | USES(P_TILE) | USES(P_POLICY) | USES(P_WINDOW) | USES(P_FUSION);
    return r;
}
