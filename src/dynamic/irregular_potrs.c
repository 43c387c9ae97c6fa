// The two solves with an irregular Cholesky factor. A task takes the tiles of a column of L whose
// rows follow each other, and a group of the columns of B.
#include "dynamic/program.h"
#include "dynamic/tile_matrix.h"
#include "static/tiling.h"

typedef struct {
    task_program base;
    const tile_matrix *l;
    matrix b;
    axis groups;
} substitution;

typedef struct {
    const tile_matrix *l;
    matrix b;
    int64_t k;
    range tiles; // the diagonal one, or some below it
    bool forward, thin;
} solve_step;

static int apply_tiles(lib_task *self, void *const arguments[]) {
    const solve_step *s = arguments[0];
    const matrix b_k = rows_of_view(s->b, indices_of_tile(s->l, s->k));
    (void)self;
    for (int64_t tile = s->tiles.first; tile < end_of(s->tiles); tile++) {
        const matrix stored = view_of_tile(s->l, s->b.kernels, tile, s->k);
        const operand l = in_place(s->forward ? stored : adjoint(stored));
        const matrix b_i = rows_of_view(s->b, indices_of_tile(s->l, s->l->row[tile]));
        if (s->l->row[tile] == s->k) // B(k) = L(k,k)^-1 B(k), or L(k,k)^-H B(k)
            tile_solve(&(triangular_system){l, in_place(transpose(b_k)), 1,
                                            s->forward ? PART_LOWER : PART_UPPER, false},
                       s->thin);
        else // B(i) -= L(i,k) B(k), or B(k) -= L(i,k)^H B(i)
            tile_multiply(&(product){l, in_place(transpose(s->forward ? b_k : b_i)),
                                     s->forward ? b_i : b_k, -1, 1, .part = PART_ALL},
                          s->thin);
    }
    return 0;
}

static lib_argument rows_of_b(const solve_step *s, lib_access access, int64_t first, int64_t last) {
    const matrix b = rows_of_view(s->b, between(s->l->start[first], s->l->start[last + 1]));
    return lib_block(access, b.data, b.rows, b.cols, b.ld, (size_t)b.kernels->element_size);
}

static void insert_step(scheduler *tasks, const substitution *p, int64_t k, range tiles,
                        bool forward) {
    const int64_t *row = p->l->row;
    for (int64_t group = 0; group < p->groups.tiles; group++) {
        const solve_step s = {p->l,    cols_of_view(p->b, indices_of(&p->groups, single(group))),
                              k,       tiles,
                              forward, p->b.cols <= THIN_WIDTH};
        const lib_argument arguments[] = {lib_bytes(LIB_VALUE, &s, sizeof s),
                                          rows_of_b(&s, forward ? LIB_INPUT : LIB_INOUT, k, k),
                                          rows_of_b(&s, forward ? LIB_INOUT : LIB_INPUT,
                                                    row[tiles.first], row[end_of(tiles) - 1])};
        scheduler_insert(tasks, apply_tiles, 3, arguments, (lib_task_traits){0});
    }
}

static void insert_below(scheduler *s, const substitution *p, int64_t k, bool forward) {
    const tile_matrix *l = p->l;
    for (int64_t first = l->first[k] + 1, end = first; first < l->first[k + 1]; first = end) {
        while (end < l->first[k + 1] && l->row[end] - l->row[first] == end - first)
            end++;
        insert_step(s, p, k, between(first, end), forward);
    }
}

static void insert_all(const task_program *base, scheduler *s) {
    const substitution *p = (const substitution *)base;
    for (int64_t k = 0; k < p->l->count; k++) {
        insert_step(s, p, k, single(p->l->first[k]), true);
        insert_below(s, p, k, true);
    }
    for (int64_t k = p->l->count - 1; k >= 0; k--) {
        insert_below(s, p, k, false);
        insert_step(s, p, k, single(p->l->first[k]), false);
    }
}

// Kernels that round by shape need groups that do not follow the workers. Unless a column of L is
// worth passing between workers, each keeps to its own groups.
static void plan(pipeline *base, plan_request request, arena *memory) {
    substitution *p = (substitution *)base;
    const double work =
        4 * p->b.kernels->cost * (double)p->b.cols * (double)p->l->offset[p->l->first[p->l->count]];
    const bool is_shared = request.tile_size || work > SMALL_WORK * (double)p->l->count;
    p->groups = even_axis(p->b.cols, round_up(ceil_div(p->b.cols, 96), p->b.cols > 24 ? 2 : 1), 8);
    const int workers = workers_for(request, work, is_shared ? INT64_MAX : p->groups.tiles);
    plan_tasks(&p->base, workers, (lib_task_options){LIB_POLICY_LOCALITY, .window = 16 * workers},
               memory);
}

void irregular_potrs(executor *e, const tile_matrix *l, const matrix *b) {
    substitution p = {
        {{.plan = plan, .run = run_tasks, .operand_bytes = bytes_of(b), .runs_tasks = true},
         .insert_all = insert_all},
        l,
        .b = *b};
    e->execute(e, &p.base.base);
}
