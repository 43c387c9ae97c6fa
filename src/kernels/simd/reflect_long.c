// Applies long reflectors one at a time, down a few columns that stay in cache: one pass takes the
// products with a reflector, and the next subtracts it. No T is needed.
#include "kernels/simd/narrow.h"

enum { MOST_COLUMNS = 4 };

// Its `width` is a constant, and so are the strides down the columns where they are 1.
typedef struct {
    const scalar *v;
    scalar *c;
    int64_t v_down, c_down, c_across;
    int width;
    bool conjugated;     // V is
    vec w[MOST_COLUMNS]; // v^H C on its way, and then tau times that
} column_group;

INLINE vec load_v(const column_group *g, row_vector at, bool conjugates) {
    return vec_conjugate_if(vec_load_run(g->v + at.row * g->v_down, g->v_down),
                            conjugates != g->conjugated);
}

INLINE scalar *entry_of_c(const column_group *g, int64_t i, int l) {
    return g->c + i * g->c_down + l * g->c_across;
}

// A narrow group has room for a second chain of sums, which takes turns with the first.
INLINE void project_step(void *group, row_vector at) {
    column_group *g = group;
    const weights v = weights_of(load_v(g, at, true));
    UNROLL
    for (int l = 0; l < g->width; l++) {
        const vec c = vec_load_run(entry_of_c(g, at.row, l), g->c_down);
        const vec sum = in_lanes(at, add_weighted(g->w[l], c, v), g->w[l]);
        const int other = (l + g->width) % MOST_COLUMNS;
        g->w[l] = g->w[other];
        g->w[other] = sum;
    }
}

INLINE void subtract_step(void *group, row_vector at) {
    const column_group *g = group;
    const weights v = weights_of(load_v(g, at, false));
    UNROLL
    for (int l = 0; l < g->width; l++) {
        scalar *rows = entry_of_c(g, at.row, l);
        const vec c = vec_load_run(rows, g->c_down);
        vec_store_run(rows, g->c_down, in_lanes(at, subtract_weighted(c, g->w[l], v), c));
    }
}

// C = (I - tau v v^H) C, where v is 1 in row j.
INLINE void reflect_group(column_group g, int width, int64_t j, int64_t m, scalar tau) {
    scalar in_row_j[MOST_COLUMNS];
    g.width = width;
    pass_down(j + 1, m, project_step, &g);
    UNROLL
    for (int l = 0; l < width; l++) {
        const vec sums = width < MOST_COLUMNS ? g.w[l] + g.w[(l + width) % MOST_COLUMNS] : g.w[l];
        const scalar w = times(tau, vec_sum(sums) + *entry_of_c(&g, j, l));
        in_row_j[l] = *entry_of_c(&g, j, l) - w;
        g.w[l] = vec_repeat(w);
    }
    pass_down(j + 1, m, subtract_step, &g);
    UNROLL
    for (int l = 0; l < width; l++)
        *entry_of_c(&g, j, l) = in_row_j[l];
}

// Reflector j, on up to MOST_COLUMNS columns.
INLINE void reflect_with(const reflector_list *list, int64_t j, range cols, int64_t v_down,
                         int64_t c_down) {
    const int64_t m = list->c.rows;
    const int64_t across = col_stride(&list->c);
    const scalar tau = entry_of(taus_of(list), j, 0);
    column_group g = {(const scalar *)list->v.data + j * col_stride(&list->v),
                      (scalar *)list->c.data + cols.first * across,
                      v_down,
                      c_down,
                      across,
                      .conjugated = list->v.conjugated};
    if (tau == 0)
        return;
    if (cols.count == MOST_COLUMNS)
        reflect_group(g, MOST_COLUMNS, j, m, tau);
    if (cols.count & 2)
        reflect_group(g, 2, j, m, tau);
    g.c += (cols.count & 2) * across;
    if (cols.count & 1)
        reflect_group(g, 1, j, m, tau);
}

static void reflect_columns(const reflector_list *list, int64_t j, int64_t first) {
    const range cols = {first, min64(MOST_COLUMNS, list->c.cols - first)};
    if (row_stride(&list->v) == 1 && row_stride(&list->c) == 1)
        reflect_with(list, j, cols, 1, 1);
    else
        reflect_with(list, j, cols, row_stride(&list->v), row_stride(&list->c));
}

// Reflector j becomes e_j - tau v.
static void form_column(const reflector_list *list, int64_t j) {
    const scalar tau = entry_of(taus_of(list), j, 0);
    const int64_t m = list->c.rows;
    const int64_t down = row_stride(&list->c);
    scalar *column = entry_at(&list->c, 0, j);
    int64_t i = 0;
    for (; i < j; i++)
        column[i * down] = 0;
    column[i++ * down] = 1 - tau;
    for (; i + LANES <= m && down == 1; i += LANES)
        vec_store(column + i, weighted(vec_load(column + i), weight(-tau)));
    for (; i < m; i++)
        column[i * down] = times(-tau, column[i * down]);
}

// If it forms Q, the columns past the reflectors must be those of I.
void KERNEL(reflect_long)(const reflector_list *list) {
    const int64_t count = list->taus.rows;
    for (int64_t j = count - 1; j >= 0 && list->forms; j--) {
        for (int64_t first = j + 1; first < list->c.cols; first += MOST_COLUMNS)
            reflect_columns(list, j, first);
        form_column(list, j);
    }
    for (int64_t first = 0; first < list->c.cols && !list->forms; first += MOST_COLUMNS)
        for (int64_t step = 0; step < count; step++)
            reflect_columns(list, list->adjoint ? step : count - 1 - step, first);
}
