// Right-looking Cholesky on the tiles that are present. A task takes a run of tiles down a column.
// Each column of L is packed once, into a ring; the scheduler sees when its place is free again.
#include "dynamic/program.h"
#include "dynamic/tile_matrix.h"
#include "static/tiling.h"

// The work at which a run ends, and the least for a task to be worth another worker's while.
static const double RUN_WORK = 4e6, SHARED_WORK = 5e4;

typedef struct {
    task_program base;
    const tile_matrix *a;
    const kernel_table *kernels;
    double work, tasks;
    size_t widest_slab; // of a column
    char *ring;
    size_t ring_bytes;
} cholesky;

// A tile of column k.
typedef struct {
    int64_t number;
    char *slab;
} place;

// The tiles from `first` up to `end` meet the one called `by`.
typedef struct {
    const cholesky *c;
    int64_t k, end;
    place by, first;
} run_of_tiles;

static size_t slab_bytes(const cholesky *c, int64_t tile, int64_t k) {
    const matrix view = view_of_tile(c->a, c->kernels, tile, k);
    return c->kernels->panel_rows > 0 ? c->kernels->slab_bytes(view.rows, view.cols) : 0;
}

static place place_after(const cholesky *c, place at, int64_t k) {
    return (place){at.number + 1, at.slab ? at.slab + slab_bytes(c, at.number, k) : NULL};
}

static operand tile_at(const run_of_tiles *r, place at) {
    const matrix view = view_of_tile(r->c->a, r->c->kernels, at.number, r->k);
    return (operand){view, {at.slab, .depth = view.cols}};
}

// A(k,k) = L(k,k) L(k,k)^H
static int factor(lib_task *self, void *const arguments[]) {
    const run_of_tiles *r = arguments[0];
    const operand diagonal = tile_at(r, r->first);
    const int64_t info = tile_factor(&diagonal);
    (void)self;
    return info != 0 ? (int)(r->c->a->start[r->k] + info) : 0;
}

// L(i,k) = A(i,k) L(k,k)^-H
static int solve(lib_task *self, void *const arguments[]) {
    const run_of_tiles *r = arguments[0];
    (void)self;
    for (place at = r->first; at.number < r->end; at = place_after(r->c, at, r->k))
        tile_solve(&(triangular_system){conjugate_operand(tile_at(r, r->by)), tile_at(r, at), 1,
                                        PART_LOWER, false},
                   false);
    return 0;
}

// A(i,j) -= L(i,k) L(j,k)^H
static int update(lib_task *self, void *const arguments[]) {
    const run_of_tiles *r = arguments[0];
    const tile_matrix *a = r->c->a;
    const int64_t j = a->row[r->by.number];
    (void)self;
    for (place at = r->first, next; at.number < r->end; at = next) {
        const int64_t i = a->row[at.number];
        next = place_after(r->c, at, r->k);
        tile_multiply(&(product){tile_at(r, at), conjugate_operand(tile_at(r, r->by)),
                                 view_of_tile(a, r->c->kernels, find_tile(a, i, j), j), -1, 1,
                                 i == j ? PART_LOWER : PART_ALL, .next_a = next.slab},
                      false);
    }
    return 0;
}

// ---- The loop ----

static lib_argument entries_of(const cholesky *c, lib_access access, int64_t first, int64_t end) {
    const int64_t *offset = c->a->offset;
    return lib_bytes(access, c->a->entries + offset[first] * c->kernels->element_size,
                     (size_t)((offset[end] - offset[first]) * c->kernels->element_size));
}

static lib_argument slabs_of(lib_access access, place first, place end) {
    return lib_bytes(access, first.slab, first.slab ? (size_t)(end.slab - first.slab) : 0);
}

static double work_between(const cholesky *c, int64_t first, int64_t end, int64_t by) {
    return 2 * c->kernels->cost * (double)(c->a->offset[end] - c->a->offset[first]) *
           (double)indices_of_tile(c->a, c->a->row[by]).count;
}

// Earlier columns go first, which gives the look-ahead.
static void insert_runs(scheduler *s, lib_task_function *step, run_of_tiles r, int64_t column_end) {
    const cholesky *c = r.c;
    const int64_t *row = c->a->row;
    const int64_t j = row[r.by.number];
    const lib_access access = step == update ? LIB_INPUT : LIB_INOUT;
    for (place end = r.first; end.number < column_end; r.first = end) {
        do
            end = place_after(c, end, r.k);
        while (end.number < column_end &&
               work_between(c, r.first.number, end.number, r.by.number) < RUN_WORK);
        r.end = end.number;
        const lib_argument arguments[] = {
            lib_bytes(LIB_VALUE, &r, sizeof r),
            entries_of(c, LIB_INOUT, find_tile(c->a, row[r.first.number], j),
                       find_tile(c->a, row[r.end - 1], j) + 1),
            c->ring ? slabs_of(access, r.first, end) : entries_of(c, access, r.first.number, r.end),
            c->ring ? slabs_of(LIB_INPUT, r.by, place_after(c, r.by, r.k))
                    : entries_of(c, LIB_INPUT, r.by.number, r.by.number + 1)};
        scheduler_insert(s, step, 4, arguments, (lib_task_traits){.priority = (int)-j});
    }
}

static size_t column_slab_bytes(const cholesky *c, int64_t k) {
    size_t bytes = 0;
    for (int64_t tile = c->a->first[k]; tile < c->a->first[k + 1]; tile++)
        bytes += slab_bytes(c, tile, k);
    return bytes;
}

static void insert_all(const task_program *base, scheduler *s) {
    const cholesky *c = (const cholesky *)base;
    size_t used = 0;
    for (int64_t k = 0; k < c->a->count && !scheduler_has_failed(s); k++) {
        const size_t bytes = column_slab_bytes(c, k);
        used = used + bytes <= c->ring_bytes ? used + bytes : bytes;
        const place diagonal = {c->a->first[k], c->ring ? c->ring + used - bytes : NULL};
        const place below = place_after(c, diagonal, k);
        const int64_t end = c->a->first[k + 1];
        insert_runs(s, factor, (run_of_tiles){c, k, 0, diagonal, diagonal}, below.number);
        insert_runs(s, solve, (run_of_tiles){c, k, 0, diagonal, below}, end);
        for (place by = below; by.number < end; by = place_after(c, by, k))
            insert_runs(s, update, (run_of_tiles){c, k, 0, by, by}, end);
    }
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    cholesky *c = (cholesky *)base;
    const bool is_shared = request.tile_size || c->work >= SHARED_WORK * c->tasks;
    const int workers = is_shared ? workers_for(request, c->work, INT64_MAX) : 1;
    const lib_task_options options = {LIB_POLICY_LOCALITY, .window = 256 * (int)min64(workers, 16)};
    plan_tasks(&c->base, workers, options, memory);
    c->ring_bytes = request.lean ? 0 : (size_t)(workers > 1 ? 4 : 1) * c->widest_slab;
    c->ring = c->ring_bytes > 0 ? arena_take(memory, c->ring_bytes) : NULL;
}

int64_t irregular_potrf(executor *e, const tile_matrix *a, const kernel_table *kernels) {
    const double bytes = (double)(a->offset[a->first[a->count]] * kernels->element_size);
    cholesky c = {{{.plan = plan, .run = run_tasks, .operand_bytes = bytes, .runs_tasks = true},
                   .insert_all = insert_all},
                  a,
                  .kernels = kernels};
    for (int64_t k = 0; k < a->count; k++) {
        c.widest_slab = (size_t)max64((int64_t)c.widest_slab, (int64_t)column_slab_bytes(&c, k));
        for (int64_t by = a->first[k]; by < a->first[k + 1]; by++)
            c.work += work_between(&c, by, a->first[k + 1], by);
    }
    c.tasks = (double)a->first[a->count];
    return e->execute(e, &c.base.base);
}
