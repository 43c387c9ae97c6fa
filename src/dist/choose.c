#include "dist/choose.h"

#include <math.h>

#include "dist/alone.h"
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

// A column of L starts on p ranks, or on r - 1. Each sends its part to the top of a binomial tree,
// after summing the layers' shares of it; and each rank receives two parts.
double chain_of_columns(pattern g) {
    if (g.symmetric)
        return fmax(log2(g.p - 1) / (g.p - 1), g.p > 2 ? 2.0 / g.p : 0);
    const double received = (g.q > 1 ? 1.0 / g.p : 0) + (g.p > 1 ? 1.0 / g.q : 0);
    return fmax(log2(g.p + g.q - 1) / g.p, received) + log2(g.c) / g.p;
}

// In the time of a link for one entry, during which a rank is taken to do FLOPS_AN_ENTRY. A product
// hides most of the traffic of its factors, but not the sum of its layers.
static double time_on_a_switch(pattern g, const layout_request *r) {
    enum { FLOPS_AN_ENTRY = 1200 };
    const double m = (double)r->rows;
    const double n = (double)r->cols;
    if (is_factored(r))
        return n * n * (n / 3 / FLOPS_AN_ENTRY / ranks_in(g) + chain_of_columns(g) / 2);
    const double sum = fmax(m, n) * (g.c - 1);
    const double factors = traffic_of(g, r) - sum;
    return fmin(m, n) * (fmax(2 * fmax(m, n) / FLOPS_AN_ENTRY, factors) + factors / 10 + sum) /
           ranks_in(g);
}

// A few ranks are likely to share a link, and then their traffic counts; layers also cost copies
// and sums, so they must save a tenth. Many have a switch between them.
static bool is_better(pattern g, pattern best, const layout_request *r) {
    enum { MANY = 16 };
    const bool on_a_switch = r->ranks >= MANY && best.p > 0;
    const bool as_many_ranks = ranks_in(g) == ranks_in(best);
    if (r->wants_layers && (g.c > 1) != (best.c > 1) && (on_a_switch || as_many_ranks))
        return g.c > 1;
    if (on_a_switch && r->rows > 0 && r->cols > 0)
        return time_on_a_switch(g, r) < time_on_a_switch(best, r);
    if (!as_many_ranks)
        return ranks_in(g) > ranks_in(best);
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
    // A product gains from more ranks sooner than a chain of columns does.
    const int64_t lone = for_cholesky ? LONE_ORDER : LONE_ORDER / 2;
    if (extent <= lone)
        return lone;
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
