#include "dist/layout.h"

static int rank_of_pair(int x, int y) {
    return x > y ? x * (x - 1) / 2 + y : rank_of_pair(y, x);
}

// In the symmetric pattern, column class y is cell y mod p at turn y / p.
static int rank_at(pattern g, int x, int y) {
    if (g.symmetric)
        return rank_of_pair(x, y % g.p != x ? y % g.p : (x + 1 + y / g.p) % g.p);
    return g.column_major ? x + y * g.p : x * g.q * g.c + y;
}

static void add_piece(dist_matrix *a, int x, int y, int col_period) {
    const cyclic col_deal = {a->col_deal.block, a->col_deal.shift, col_period};
    piece *p = &a->own.of[a->own.count++];
    *p = (piece){.rows = {a->row_deal, x, whole(a->rows)}, .cols = {col_deal, y, whole(a->cols)}};
    p->store.view = dense_view(NULL, size_of_set(&p->rows), size_of_set(&p->cols), NULL, false);
}

// Cell (x, y), and this rank's turn at (x, x).
static void add_symmetric_row(dist_matrix *a, int x, int y) {
    const int r = a->pattern.p;
    add_piece(a, x, y, r);
    add_piece(a, x, x + (y - x - 1 + r) % r * r, a->col_deal.period);
}

dist_matrix lay_out_matrix(pattern g, int rank, int64_t rows, int64_t cols, int64_t mb, int64_t nb,
                           int first_row, int first_col) {
    const int width = g.symmetric ? g.p * (g.p - 1) : g.q * g.c;
    dist_matrix a = {
        g, rows, cols, {mb, first_row * mb, g.p}, {nb, first_col * nb, width}, .transposed = false};
    if (rank >= ranks_in(g))
        return a;
    if (g.symmetric) {
        int x = 1;
        while (rank_of_pair(x + 1, 0) <= rank)
            x++;
        add_symmetric_row(&a, x, rank - rank_of_pair(x, 0));
        add_symmetric_row(&a, rank - rank_of_pair(x, 0), x);
    } else if (g.column_major) {
        add_piece(&a, rank % g.p, rank / g.p, width);
    } else {
        add_piece(&a, rank / width, rank % width, width);
    }
    return a;
}

void bind_kernels(dist_matrix *a, const kernel_table *kernels) {
    a->kernels = kernels;
    for (piece *p = a->own.of; p < a->own.of + a->own.count; p++)
        p->store.view.kernels = kernels;
}

void transpose_matrix(dist_matrix *a) {
    const int64_t rows = a->rows;
    const cyclic row_deal = a->row_deal;
    a->rows = a->cols;
    a->cols = rows;
    a->row_deal = a->col_deal;
    a->col_deal = row_deal;
    a->transposed = !a->transposed;
    for (piece *p = a->own.of; p < a->own.of + a->own.count; p++)
        *p = (piece){p->cols, p->rows, in_place(transpose(p->store.view))};
}

static void start_at(index_set *s, range indices) {
    s->deal.shift += indices.first;
    s->window = whole(indices.count);
}

void narrow_matrix(dist_matrix *a, range rows, range cols) {
    a->rows = rows.count;
    a->cols = cols.count;
    a->row_deal.shift += rows.first;
    a->col_deal.shift += cols.first;
    for (piece *p = a->own.of; p < a->own.of + a->own.count; p++) {
        p->store = part_of(p, rows, cols);
        start_at(&p->rows, rows);
        start_at(&p->cols, cols);
    }
}

static int in_layer(int y, int layers, int layer) {
    return y - y % layers + layer;
}

int holder_in_layer(const dist_matrix *a, int64_t i, int64_t j, int layers, int layer) {
    const int row = class_of(a->row_deal, i);
    const int col = class_of(a->col_deal, j);
    return a->transposed ? rank_at(a->pattern, col, in_layer(row, layers, layer))
                         : rank_at(a->pattern, row, in_layer(col, layers, layer));
}

int owner_of(const dist_matrix *a, int64_t i, int64_t j) {
    return holder_in_layer(a, i, j, 1, 0);
}

static int64_t classes_met(cyclic deal, int64_t extent) {
    return min64(ceil_div(extent + deal.shift % deal.block, deal.block), deal.period);
}

int owners_of(const dist_matrix *a) {
    const int64_t cells = classes_met(a->row_deal, a->rows) * classes_met(a->col_deal, a->cols);
    return (int)max64(min64(cells, ranks_in(a->pattern)), 1);
}

int own_layer(const dist_matrix *a, int layers) {
    const piece *own = &a->own.of[0];
    return a->own.count > 0 ? (a->transposed ? own->rows : own->cols).class % layers : 0;
}

piece piece_in_layer(const dist_matrix *a, int layers, int layer) {
    piece p = {.rows = a->own.of[0].rows, .cols = a->own.of[0].cols};
    index_set *layered = a->transposed ? &p.rows : &p.cols;
    layered->class = in_layer(layered->class, layers, layer);
    return p;
}
