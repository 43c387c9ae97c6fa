// The operands of a distributed case. No rank holds more than its share of them.
#include <stdio.h>
#include <stdlib.h>

#include "driver/mpi/ranks.h"

typedef struct {
    const dense *matrix;
    tile_visitor *visit;
    void *user;
} forwarding;

static void forward_recipe(void *to, int64_t i, int64_t j, const dense *held) {
    const forwarding *f = to;
    dense tile = dense_new(held->precision, held->rows, held->cols, 0);
    generate_block(&f->matrix->shards->recipe, i, j, &tile);
    f->visit(f->user, i, j, &tile);
    dense_free(&tile);
}

static void visit_shards(const dense *a, tile_visitor *visit, void *user) {
    if (a->as_generated)
        api_in(a->precision)
            ->visit(a->shards->matrix, forward_recipe, &(forwarding){a, visit, user});
    else
        api_in(a->precision)->visit(a->shards->matrix, visit, user);
}

static void read_grid(const char *text, lib_layout *layout) {
    int *sides[] = {&layout->p, &layout->q, &layout->c};
    char *end = NULL;
    size_t count = 0;
    for (const char *from = text; count < COUNT(sides); from = end + 1) {
        const long side = strtol(from, &end, 10);
        *sides[count++] = side > 0 && side < 1000000 ? (int)side : 0;
        if (*sides[count - 1] == 0 || (*end != 'x' && *end != 'X'))
            break;
    }
    if (count < 2 || *sides[count - 1] == 0 || *end != '\0')
        die("--grid: '%s' is not like 2x3 or 2x2x2", text);
    if ((double)layout->p * layout->q * (count == 3 ? layout->c : 1) > rank_count())
        die("--grid %s needs more than the %d ranks that there are", text, rank_count());
    if (layout->c > LIB_MAX_LAYERS)
        die("--grid %s: there can be at most %d layers", text, LIB_MAX_LAYERS);
    if (count == 2 && layout->kind != LIB_LAYOUT_25D)
        layout->c = 1;
}

static lib_layout layout_of(const routine *r, const test_case *c) {
    lib_layout layout = {.kind = (lib_layout_kind)choice_of(c, P_LAYOUT),
                         .nb = size_of(c, P_NB),
                         .column_major = choice_of(c, P_ORDER)};
    if (r->parameters & USES(P_FORM))
        layout.kind = LIB_LAYOUT_ROWS;
    else if (c->of[P_GRID].given)
        read_grid(c->of[P_GRID].word, &layout);
    return layout;
}

static void set_options(const test_case *c) {
    const int look_ahead = (int)size_of(c, P_LOOKAHEAD);
    const lib_comm_options options = {
        (lib_variant)choice_of(c, P_VARIANT),
        (lib_tree)choice_of(c, P_TREE),
        (lib_messages)choice_of(c, P_MESSAGES),
        (lib_sharing)choice_of(c, P_SHARING),
        (lib_diagonal)choice_of(c, P_DIAGONAL),
        c->of[P_LOOKAHEAD].given && look_ahead == 0 ? LIB_NO_LOOK_AHEAD : look_ahead,
        (int)size_of(c, P_DEPTH)};
    if (lib_comm_set_options(world, &options) != 0)
        die("the ranks were given different options");
}

static grid *describe(lib_layout l) {
    grid *g = allocate(1, sizeof *g);
    *g = (grid){l.p, l.q * l.c, l.mb, .column_major = l.column_major};
    if (l.kind == LIB_LAYOUT_SBC)
        snprintf(g->name, sizeof g->name, "sbc%d", l.p);
    else if (l.c > 1)
        snprintf(g->name, sizeof g->name, "%dx%dx%d", l.p, l.q, l.c);
    else
        snprintf(g->name, sizeof g->name, "%dx%d", l.p, l.q);
    return g;
}

// The grid that is shown is that of the triangle, or else of the result.
void spread_operands(const routine *r, const test_case *c, problem *p) {
    const int count = r->shapes.count;
    lib_layout layout = layout_of(r, c);
    set_options(c);
    for (int x = 0; x < count; x++) {
        void *matrix = NULL;
        layout.symmetric = r->symmetric || r->use[x] == TRIANGLE_WRITTEN;
        const int info = api_in(p->precision)->create(&layout, p->x[x].rows, p->x[x].cols, &matrix);
        if (info != 0)
            die("%s: cannot make a matrix: %s", r->name, lib_strerror(info));
        p->x[x].shards = allocate(1, sizeof(shards));
        *p->x[x].shards = (shards){.visit = visit_shards, .matrix = matrix};
        regenerate(&p->x[x]);
    }
    p->grid = describe(api_in(p->precision)->layout_of(matrix_of(p, r->symmetric ? A : count - 1)));
}

void free_operands(problem *p) {
    for (int x = 0; x < OPERANDS && p->x[x].shards; x++) {
        api_in(p->precision)->destroy(matrix_of(p, x));
        dense_free(&p->x[x].shards->recipe.stored);
        free(p->x[x].shards);
    }
    if (p->grid)
        api_in(p->precision)->destroy_stencil(p->grid->stencil);
    free(p->grid);
}
