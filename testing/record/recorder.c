#include "record/recorder.h"

#include "kernels/scratch.h"

static recorder *active;

#define FIRST_ADDRESS (UINT64_C(1) << 60U)

// Kernels that the calling thread runs between pipelines are in no graph.
static void note(event e) {
    if (active->worker < active->graph.workers && !active->only_counts)
        graph_add(&active->graph, active->worker, e);
}

static void note_flops(kernel_kind kernel, double flops) {
    active->flops += flops;
    note((event){.kind = COMPUTE, .kernel = kernel, .flops = flops});
}

// A triangle counts as its whole square.
// A view without data only gives the size of a packed block, and one on a stack is no other's.
static void note_view(event_kind kind, const matrix *view) {
    const matrix stored = view->transposed ? transpose(*view) : *view;
    const size_t size = (size_t)view->kernels->element_size;
    if (is_empty(view) || (uintptr_t)view->data < FIRST_ADDRESS)
        return;
    note((event){.kind = kind,
                 .memory = {(uintptr_t)stored.data, (size_t)stored.rows * size,
                            (size_t)stored.ld * size, (size_t)stored.cols}});
}

static void note_workspace(event_kind kind, region memory) {
    if (memory.start < active->workspace.start ||
        region_end(memory) > region_end(active->workspace))
        active->strayed = true;
    note((event){.kind = kind, .memory = memory});
}

static void note_packed(event_kind kind, const operand *block) {
    const kernel_table *kernels = block->view.kernels;
    if (!block->packed.slab)
        return;
    const size_t column = (size_t)(kernels->panel_rows * kernels->element_size);
    const region panels = {(uintptr_t)block->packed.slab + (size_t)block->packed.first_col * column,
                           (size_t)block->view.cols * column,
                           kernels->slab_bytes(kernels->panel_rows, block->packed.depth),
                           (size_t)ceil_div(block->view.rows, kernels->panel_rows)};
    if (block->packed.first_col < 0 ||
        block->packed.first_col + block->view.cols > block->packed.depth)
        active->strayed = true;
    note_workspace(kind, panels);
}

// A kernel may read either copy of an operand.
static void note_input(const operand *block) {
    note_view(READ_MEMORY, &block->view);
    note_packed(READ_MEMORY, block);
}

static void note_output(const operand *block) {
    note_view(WRITE_MEMORY, &block->view);
    note_packed(WRITE_MEMORY, block);
}

static double entries(const matrix *a) {
    return (double)a->rows * (double)a->cols;
}

static void pack(const operand *block) {
    note_view(READ_MEMORY, &block->view);
    note_packed(WRITE_MEMORY, block);
}

static void pack_symmetric(const matrix *lower, range rows, range cols, packing to,
                           bool hermitian) {
    (void)hermitian;
    pack(&(operand){submatrix(*lower, rows, cols), to});
}

static void multiply(const product *p) {
    note_input(&p->a);
    note_input(&p->b);
    note_view(WRITE_MEMORY, &p->c);
    const double order = p->part == PART_ALL ? 0 : (double)p->c.cols;
    note_flops(p->part == PART_ALL ? UPDATES : UPDATES_TRIANGLE,
               (2 * entries(&p->c) - order * order) * (double)p->a.view.cols);
}

static bool solve(const triangular_system *s) {
    note_input(&s->t);
    note_output(&s->x);
    note_flops(SOLVES, entries(&s->x.view) * (double)s->t.view.rows);
    return true;
}

static int64_t factor(const operand *a) {
    note_output(a);
    note_flops(FACTORS, entries(&a->view) * (double)a->view.rows / 3);
    return 0;
}

static void accumulate(const matrix *c, matrix_part part, coefficient beta, const matrix *addend) {
    (void)part;
    (void)beta;
    if (addend)
        note_view(READ_MEMORY, addend);
    note_view(WRITE_MEMORY, c);
    note_flops(UPDATES, entries(c));
}

static void add_with_mirror(const product *p, const matrix *w) {
    accumulate(&p->c, p->part, p->beta, w);
}

static void add_products(const matrix *y, const matrix *a, const matrix *x) {
    note_view(READ_MEMORY, x);
    accumulate(y, PART_ALL, 1, a);
}

// The tile factorizations use the two triangles of a small square apart, so those are told apart.
static void copy(const matrix *to, matrix_part part, const matrix *from) {
    if (part == PART_ALL || to->cols > 48 || to->transposed || from->transposed) {
        accumulate(to, part, 0, from);
        return;
    }
    for (range col = {0, 1}; col.first < to->cols; col.first++) {
        const range rows = common(rows_in_part(part, to->rows, col), whole(to->rows));
        const matrix source = submatrix(*from, rows, col);
        const matrix target = submatrix(*to, rows, col);
        accumulate(&target, PART_ALL, 0, &source);
    }
}

static void fill(const matrix *a, matrix_part part, coefficient off_diagonal,
                 coefficient diagonal) {
    (void)diagonal;
    accumulate(a, part, off_diagonal, NULL);
}

static void multiply_triangle(const triangular_system *s) {
    solve(s);
}

static void note_pivots(event_kind kind, pivot_list pivots) {
    const size_t bytes = (size_t)pivots.count * sizeof *pivots.rows;
    note((event){.kind = kind, .memory = {(uintptr_t)pivots.rows, bytes, bytes, 1}});
}

static void eliminate(const matrix *a, pivot_list pivots) {
    note_view(WRITE_MEMORY, a);
    note_pivots(WRITE_MEMORY, pivots);
    note_flops(FACTORS, entries(a) * (double)a->cols);
}

static void swap_rows(const matrix *a, pivot_list pivots, bool backward) {
    (void)backward;
    note_pivots(READ_MEMORY, pivots);
    const matrix top = rows_of_view(*a, whole(pivots.count));
    const matrix bottom = rows_of_view(*a, between(pivots.count + pivots.gap, a->rows));
    note_view(WRITE_MEMORY, &top);
    note_view(WRITE_MEMORY, &bottom);
}

static void finish_reflectors(const matrix *t) {
    factor(&(operand){.view = *t});
}

static void reflect(const matrix *a, const matrix *t) {
    note_view(WRITE_MEMORY, a);
    note_view(WRITE_MEMORY, t);
    note_flops(FACTORS, 3 * entries(a) * (double)a->cols);
}

static void note_converted(event_kind kind, const converted_operand *x) {
    const size_t bytes = (size_t)ceil_div(x->view.rows, PANEL) * sizeof(panel_summary);
    note_view(READ_MEMORY, &x->view);
    note((event){
        .kind = kind,
        .memory = {(uintptr_t)(x->store->summaries + x->first_row / PANEL), bytes, bytes, 1}});
}

static void convert(const converted_operand *x, const crt_tables *crt) {
    (void)crt;
    note_converted(WRITE_MEMORY, x);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel table's signature
static void update(const emulated_product *tile, char *scratch, emulation_tally *tally) {
    const matrix *c = &tile->c;
    const size_t bytes = layout_scratch(c->rows, c->cols, tile->a.store).bytes;
    const double triangle = tile->part == PART_ALL ? 0 : (double)c->cols * (double)c->cols / 2;
    (void)tally;
    note_converted(READ_MEMORY, &tile->a);
    note_converted(READ_MEMORY, &tile->b);
    note_workspace(WRITE_MEMORY, (region){(uintptr_t)scratch, bytes, bytes, 1});
    note_view(WRITE_MEMORY, c);
    note_flops(UPDATES, 2 * (entries(c) - triangle) * (double)tile->a.view.cols);
}

static bool await_flag(worker *self, int64_t flag, int64_t posts) {
    (void)self;
    note((event){.kind = AWAIT, .flag = flag, .posts = posts});
    return true;
}

static void post_flag(worker *self, int64_t flag) {
    (void)self;
    note((event){.kind = POST, .flag = flag});
    if (active->only_counts && active->base.between_steps.run)
        active->base.between_steps.run(active->base.between_steps.argument);
}

// Addresses that no program can map.
static char *take_addresses(recorder *r, size_t bytes) {
    char *start = (char *)r->next_address; // NOLINT(performance-no-int-to-ptr)
    r->next_address += (bytes + 63) / 64 * 64;
    return start;
}

static int64_t record(executor *self, pipeline *p) {
    recorder *r = (recorder *)self;
    arena memory = {take_addresses(r, 0), 0};
    p->plan(p, r->request, &memory);
    r->workspace = (region){(uintptr_t)take_addresses(r, memory.used), memory.used, 0, 1};

    graph_free(&r->graph);
    r->graph = graph_new(p->workers, p->flags);
    r->graph.workspace_bytes = memory.used;
    r->graph.operand_bytes = p->operand_bytes;
    for (r->worker = 0; r->worker < p->workers; r->worker++)
        p->run(p, &(worker){r->worker, p->workers, await_flag, post_flag, NULL});
    return 0;
}

void recorder_start(recorder *r, const kernel_table *model, plan_request request) {
    *r = (recorder){.base = {.execute = record, .tile_size = request.tile_size},
                    .kernels = *model,
                    .request = request,
                    .next_address = FIRST_ADDRESS};
    r->kernels.pack = pack;
    r->kernels.pack_symmetric = pack_symmetric;
    r->kernels.multiply = r->kernels.multiply_thin = multiply;
    r->kernels.solve = r->kernels.solve_thin = solve;
    r->kernels.factor = factor;
    r->kernels.accumulate = accumulate;
    r->kernels.eliminate_small = NULL;
    r->kernels.solve_small = NULL;
    r->kernels.invert_tiny = NULL;
    r->kernels.multiply_thin_triangle = NULL;
    r->kernels.reflect_each = r->kernels.reflect_long = NULL;
    r->kernels.add_with_mirror = add_with_mirror;
    r->kernels.add_products = add_products;
    r->kernels.copy = copy;
    r->kernels.fill = fill;
    r->kernels.multiply_triangle = multiply_triangle;
    r->kernels.eliminate = eliminate;
    r->kernels.swap_rows = swap_rows;
    r->kernels.reflect = reflect;
    r->kernels.finish_reflectors = finish_reflectors;
    static const emulation_kernels emulation = {.convert = convert, .update = update};
    r->kernels.emulation = &emulation;
    active = r;
}

void recorder_finish(recorder *r) {
    graph_free(&r->graph);
    active = NULL;
}

residue_store recorded_store(recorder *r, int64_t rows, int64_t chunk) {
    char *summaries = take_addresses(r, (size_t)ceil_div(rows, PANEL) * sizeof(panel_summary));
    return (residue_store){.summaries = (panel_summary *)summaries,
                           .chunk = chunk,
                           .moduli = MAX_MODULI,
                           .parts = r->kernels.parts};
}

matrix recorded_matrix(recorder *r, int64_t rows, int64_t cols, bool transposed) {
    char *data = take_addresses(r, (size_t)(rows * cols * r->kernels.element_size));
    return (matrix){data, rows, cols, transposed ? cols : rows, &r->kernels, transposed, false};
}
