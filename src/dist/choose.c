#include "dist/choose.h"

#include <math.h>

#include "runtime/execute.h"

static bool is_factored(const layout_request *r) {
    return r->for_cholesky && r->rows == r->cols;
}

// Entries sent, by the closed forms of docs/distributed.md, over a factor that all patterns share.
// A general matrix is taken to be the C of a product as deep as its shorter side.
static double traffic_of(pattern g, const layout_request *r) {
    const double m = (double)r->rows;
    const double n = (double)r->cols;
    if (is_factored(r))
        return g.symmetric ? g.p - 2 : (g.p + g.q - 2) + (g.c - 1);
    return m * (g.q - 1) + n * (g.p - 1.0 / g.c) + fmax(m, n) * (g.c - 1);
}

// Each further layer costs a rank one more share. A layer of one rank would hold the whole matrix.
static bool layers_fit(pattern g, const layout_request *r) {
    const double share = (double)r->rows * (double)r->cols * (double)r->element_size / ranks_in(g);
    const double room =
        r->cap < SIZE_MAX || r->wants_layers ? 0.75 * (double)r->cap : share + 0.75 * SPARE_BYTES;
    return g.c == 1 || r->c > 0 || (g.p * g.q > 1 && (g.c - 1) * share <= room);
}

// Layers also cost copies and sums, so they must save a tenth.
static bool is_better(pattern g, pattern best, const layout_request *r) {
    if (ranks_in(g) != ranks_in(best))
        return ranks_in(g) > ranks_in(best);
    if (r->wants_layers && (g.c > 1) != (best.c > 1))
        return g.c > 1;
    return traffic_of(g, r) * (g.c > 1 ? 1.1 : 1) < traffic_of(best, r) * (best.c > 1 ? 1.1 : 1);
}

pattern choose_pattern(const layout_request *r) {
    pattern best = {0};
    for (int c = 1; c <= MOST_LAYERS; c++)
        for (int p = 1; p <= r->ranks / c; p++) {
            const int most = r->ranks / c / p;
            const pattern g = {.p = p, .q = r->q > 0 ? r->q : most, .c = c};
            const bool asked = (r->c == 0 || r->c == c) && (r->p == 0 || r->p == p);
            if (asked && g.q <= most && layers_fit(g, r) && is_better(g, best, r))
                best = g;
        }
    const pattern symmetric = largest_symmetric_pattern(r->ranks);
    return r->allows_symmetric && is_factored(r) && is_better(symmetric, best, r) ? symmetric
                                                                                  : best;
}

pattern largest_symmetric_pattern(int ranks) {
    const int r = (int)((1 + sqrt(1 + 8.0 * ranks)) / 2);
    return (pattern){r, r, 1, .symmetric = true};
}

// The sizes are multiples of the kernels' panels, and a few tiles fill their depth.
int64_t choose_tile(pattern g, int64_t extent, bool for_cholesky) {
    const int period = (int)max64(g.p, (int64_t)g.q * g.c);
    if (for_cholesky) {
        // Enough columns that the ranks have updates to do while one is factored. The right-hand
        // sides get the same tile, whatever their pattern.
        const int64_t size = extent / max64(24, (int64_t)(8 * sqrt(ranks_in(g))));
        return size >= 240 ? 240 : size >= 120 ? 120 : size >= 60 ? 80 : 48;
    }
    // The most even shares; each tile is charged half a row for its handling.
    static const int64_t sizes[] = {256, 128, 120, 80, 64, 48, 32};
    int64_t best = 0;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        const index_set fullest = {{sizes[i], 0, period}, 0, whole(extent)};
        const int64_t share = size_of_set(&fullest);
        const int64_t cost = 2 * share + ceil_div(share, sizes[i]);
        if (cost < least) {
            least = cost;
            best = sizes[i];
        }
    }
    return best;
}
