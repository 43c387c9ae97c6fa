#include "api/mpi/layout.h"

#include "dist/alone.h"
#include "dist/choose.h"

static pattern pattern_of(const lib_layout *l) {
    return (pattern){l->p, l->q, l->c, l->kind == LIB_LAYOUT_SBC, l->column_major != 0};
}

static bool is_well_formed(const lib_layout *l) {
    return l->kind <= LIB_LAYOUT_ROWS && l->p >= 0 && l->q >= 0 && l->c >= 0 &&
           l->c <= LIB_MAX_LAYERS && is_extent(l->mb) && is_extent(l->nb) && l->first_row >= 0 &&
           l->first_col >= 0;
}

static pattern pattern_for(const lib_layout *l, layout_request *r) {
    if (l->kind == LIB_LAYOUT_SBC)
        return largest_symmetric_pattern(r->ranks);
    const bool flat = l->kind == LIB_LAYOUT_2D;
    r->p = l->p;
    r->q = flat && l->c > 1 ? (int)min64((int64_t)l->q * l->c, INT32_MAX) : l->q;
    r->c = flat ? 1 : l->c;
    r->wants_layers = l->kind == LIB_LAYOUT_25D;
    r->allows_symmetric = l->kind == LIB_LAYOUT_AUTO && l->p == 0 && l->q == 0 && l->c == 0 &&
                          l->first_row == 0 && l->first_col == 0;
    return choose_pattern(r);
}

int complete_layout(lib_comm *comm, lib_layout *l, int64_t m, int64_t n, int64_t element_size) {
    const int64_t fields[] = {
        l->kind,      l->symmetric != 0,    l->p,        l->q, l->c, l->mb, l->nb, l->first_row,
        l->first_col, l->column_major != 0, element_size};
    const opinion own = {first_bad(3, (bool[]){is_well_formed(l), is_extent(m), is_extent(n)}),
                         {mark_of(fields, sizeof fields / sizeof fields[0]), m, n}};
    const size_t own_cap = comm->ctx->settings.workspace_cap;
    int64_t cap = own_cap < INT64_MAX ? (int64_t)own_cap : INT64_MAX;
    const int info = agree(comm, &own, &cap, 1);
    const int ranks = comm->net.base.size;
    if (info != 0)
        return info;
    if (l->kind == LIB_LAYOUT_ROWS) {
        *l = (lib_layout){.kind = l->kind,
                          .p = ranks,
                          .q = 1,
                          .c = 1,
                          .mb = max64(ceil_div(m, ranks), 1),
                          .nb = max64(n, 1)};
        return 0;
    }

    layout_request request = {ranks,
                              m,
                              n,
                              element_size,
                              l->symmetric != 0,
                              .cap = cap < INT64_MAX ? (size_t)cap : SIZE_MAX};
    const pattern g = pattern_for(l, &request);
    if (l->first_row >= g.p || l->first_col >= g.q * g.c)
        return -1;
    l->kind = g.symmetric ? LIB_LAYOUT_SBC : g.c > 1 ? LIB_LAYOUT_25D : LIB_LAYOUT_2D;
    l->p = g.p;
    l->q = g.q;
    l->c = g.c;
    // One size that is given serves for both.
    int64_t both = max64(l->mb, l->nb);
    if (both == 0 && !request.for_cholesky && max64(m, n) > LONE_ORDER / 2 &&
        is_small_and_skinny(m, n))
        both = max64(m, n);
    l->mb = l->mb ? l->mb : both ? both : choose_tile(g, m, request.for_cholesky);
    l->nb = l->nb ? l->nb : both ? both : choose_tile(g, n, request.for_cholesky);
    return 0;
}

dist_matrix lay_out(const lib_layout *l, int rank, int64_t m, int64_t n) {
    return lay_out_matrix(pattern_of(l), rank, m, n, l->mb, l->nb, l->first_row, l->first_col);
}
