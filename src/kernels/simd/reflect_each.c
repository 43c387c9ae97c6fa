// Applies short reflectors one at a time, to a strip of columns that is held by rows. The pass that
// subtracts one reflector also takes the product with the next, so no T is needed.
#include "kernels/simd/by_rows.h"

// Its width in `vectors` is a constant. Clang sees that only in an argument, not in a field.
typedef struct {
    panels c, v;
    int64_t m;
    vec w[VECTORS], sums[VECTORS]; // tau v^H C for the reflector in hand, and v^H C for the next
} strip;

// Row i, given its entries of the two reflectors. Whether each takes part is a constant.
INLINE void visit_row(strip *s, int vectors, int64_t i, bool subtracts, scalar v, bool sums,
                      scalar next) {
    UNROLL
    for (int q = 0; q < vectors; q++) {
        vec x = vec_load(in_row(s->c, i, q));
        if (subtracts) {
            x = subtract_weighted(x, s->w[q], weight(v));
            vec_store(in_row(s->c, i, q), x);
        }
        if (sums)
            s->sums[q] = add_weighted(s->sums[q], x, weight(conjugate_of(next)));
    }
}

INLINE void take_sums(strip *s, int vectors, scalar tau) {
    UNROLL
    for (int q = 0; q < vectors; q++) {
        s->w[q] = weighted(s->sums[q], weight(tau));
        s->sums[q] = vec_splat(0);
    }
}

// Reflector j is 1 in row j, and 0 above. Its neighbour comes next.
INLINE void subtract_and_sum(strip *s, int vectors, int64_t j, int64_t next) {
    if (next > j) {
        visit_row(s, vectors, j, true, 1, false, 0);
        visit_row(s, vectors, next, true, entry_of(s->v, next, j), true, 1);
    } else {
        visit_row(s, vectors, next, false, 0, true, 1);
        visit_row(s, vectors, j, true, 1, true, entry_of(s->v, j, next));
    }
    for (int64_t i = max64(j, next) + 1; i < s->m; i++)
        visit_row(s, vectors, i, true, entry_of(s->v, i, j), true, entry_of(s->v, i, next));
}

INLINE void reflect_strip(strip s, int vectors, const reflector_list *list, int64_t count) {
    const panels taus = taus_of(list);
    const int64_t step = list->adjoint ? 1 : -1;
    int64_t j = list->adjoint ? 0 : count - 1;
    visit_row(&s, vectors, j, false, 0, true, 1);
    for (int64_t i = j + 1; i < s.m; i++)
        visit_row(&s, vectors, i, false, 0, true, entry_of(s.v, i, j));
    for (; count > 1; count--, j += step) {
        take_sums(&s, vectors, entry_of(taus, j, 0));
        subtract_and_sum(&s, vectors, j, j + step);
    }
    take_sums(&s, vectors, entry_of(taus, j, 0));
    visit_row(&s, vectors, j, true, 1, false, 0);
    for (int64_t i = j + 1; i < s.m; i++)
        visit_row(&s, vectors, i, true, entry_of(s.v, i, j), false, 0);
}

static void reflect_rows(const reflector_list *list, panels c, int64_t cols, int64_t count) {
    strip s = {c, panels_of(&(operand){.view = list->v}), .m = list->c.rows};
    for (; cols > 2 * (int64_t)LANES; cols -= REGISTER_ROWS, s.c.data += VECTORS * c.panel)
        reflect_strip(s, 3, list, count);
    if (cols > LANES)
        reflect_strip(s, 2, list, count);
    else if (cols > 0)
        reflect_strip(s, 1, list, count);
}

// Those columns of I.
static panels identity_rows(packing to, range cols) {
    const panels c = packed_panels(to);
    memset(c.data, 0, KERNEL(slab_bytes)(cols.count, to.depth));
    for (int64_t j = 0; j < cols.count; j++)
        in_row(c, cols.first + j, j / LANES)[j % LANES] = 1;
    return c;
}

// From the last strip to the first, since a strip of Q needs only the reflectors up to its own.
static void reflect_packed(const reflector_list *list, range all, int64_t count) {
    _Alignas(CACHE_LINE) scalar stack[VECTORS * (SHORT_REFLECTOR * LANES + LINE_SCALARS)];
    const packing slab = {(char *)stack, .depth = list->c.rows};
    const int64_t together = list->forms || list->c.rows > 8 ? 0 : 12 * (int64_t)REGISTER_ROWS;
    for (range rest = all; rest.count > 0;) {
        const int64_t padded = round_up(rest.count, LANES);
        const int64_t taken = max64(next_rows(0, padded).count, min64(padded, together));
        const range cols = between(all.first + padded - taken, end_of(rest));
        const matrix part = cols_of_view(list->c, cols);
        const panels rows = list->forms ? identity_rows(slab, cols) : pack_rows(&part, slab);
        reflect_rows(list, rows, cols.count, list->forms ? min64(count, end_of(cols)) : count);
        KERNEL(unpack)(&(operand){transpose(part), slab});
        rest.count -= cols.count;
    }
}

// A C that is stored by rows is worked on where it lies, unless many reflectors would pass over it.
static void reflect_strips(const reflector_list *list, int64_t count) {
    const matrix c = along_memory(list->c);
    const int64_t lying = c.transposed && !list->forms && count <= 6 ? c.cols & -LANES : 0;
    if (lying > 0)
        reflect_rows(list, (panels){(scalar *)c.data, LANES, 1, c.ld, false}, lying, count);
    if (lying < c.cols)
        reflect_packed(list, between(lying, c.cols), count);
}

// The last reflector of a real square is I.
void KERNEL(reflect_each)(const reflector_list *list) {
    int64_t count = list->taus.rows;
    if (!list->forms && count > 0 && entry_of(taus_of(list), count - 1, 0) == 0)
        count--;
    if (count > 0)
        reflect_strips(list, count);
}
