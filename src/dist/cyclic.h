// Indices dealt to classes in blocks, and the sets and cuts that follow from such deals.
#ifndef DIST_CYCLIC_H
#define DIST_CYCLIC_H

#include "kernels/matrix.h"

// Index i goes to class (i + shift) / block mod period.
typedef struct {
    int64_t block, shift;
    int period;
} cyclic;

// One class, in one block.
static inline cyclic undivided(void) {
    return (cyclic){INT64_C(1) << 40, 0, 1};
}

static inline int class_of(cyclic deal, int64_t i) {
    return (int)((i + deal.shift) / deal.block % deal.period);
}

static inline range block_around(cyclic deal, int64_t i) {
    return (range){i - (i + deal.shift) % deal.block, deal.block};
}

// The indices of one class within a window. They are stored in order, with no gaps.
typedef struct {
    cyclic deal;
    int class;
    range window;
} index_set;

static inline index_set all_of(range window) {
    return (index_set){undivided(), 0, window};
}

// Whatever their windows.
static inline bool same_class(const index_set *a, const index_set *b) {
    return a->deal.period == b->deal.period &&
           (a->deal.period == 1 || (a->deal.block == b->deal.block &&
                                    a->deal.shift == b->deal.shift && a->class == b->class));
}

static inline bool holds(const index_set *s, int64_t i) {
    return i >= s->window.first && i < end_of(s->window) && class_of(s->deal, i) == s->class;
}

// How many of the class come before i, counted from -shift.
static inline int64_t members_before(const index_set *s, int64_t i) {
    const int64_t block = s->deal.block;
    const int64_t cycle = block * s->deal.period;
    i += s->deal.shift;
    return i / cycle * block + min64(max64(i % cycle - s->class * block, 0), block);
}

// Where the members that are among `indices` are stored.
static inline range local_range(const index_set *s, range indices) {
    const range r = common(indices, s->window);
    if (r.count == 0)
        return whole(0);
    const int64_t first = members_before(s, r.first);
    return (range){first - members_before(s, s->window.first),
                   members_before(s, end_of(r)) - first};
}

static inline int64_t size_of_set(const index_set *s) {
    return local_range(s, s->window).count;
}

// The first block of members from index i on; empty if there is none.
static inline range own_block_from(const index_set *s, int64_t i) {
    const int period = s->deal.period;
    const int turns = (s->class + period - class_of(s->deal, i)) % period;
    const range block = block_around(s->deal, i + turns * s->deal.block);
    return common(block, between(i, end_of(s->window)));
}

// Several deals of one dimension. A tile is a run of indices that none of them divides, so matrices
// whose blocks do not line up need no special case.
enum { MOST_CUTS = 5 };
typedef struct {
    cyclic by[MOST_CUTS];
    int count;
} cuts;

static inline void cut_by(cuts *c, cyclic deal) {
    for (const cyclic *known = c->by; known < c->by + c->count; known++)
        if (known->block == deal.block && (known->shift - deal.shift) % deal.block == 0)
            return;
    c->by[c->count++] = deal;
}

// The part of `within` that is in the tile of index i; empty if i is outside.
static inline range tile_around(const cuts *c, range within, int64_t i) {
    if (i < within.first || i >= end_of(within))
        return (range){i, 0};
    for (const cyclic *deal = c->by; deal < c->by + c->count; deal++)
        within = common(within, block_around(*deal, i));
    return within;
}

static inline range first_tile(const cuts *c, range within) {
    return tile_around(c, within, within.first);
}

static inline range next_tile(const cuts *c, range within, range tile) {
    return tile_around(c, within, end_of(tile));
}

// As many whole tiles as fit in `width` from one end of `within`, and at least one.
static inline range leading_tiles(const cuts *c, range within, int64_t width, bool from_the_end) {
    if (within.count <= width)
        return within;
    if (from_the_end) {
        const range over = tile_around(c, within, end_of(within) - width - 1);
        return end_of(over) < end_of(within) ? between(end_of(over), end_of(within)) : over;
    }
    const range over = tile_around(c, within, within.first + width);
    return over.first > within.first ? between(within.first, over.first) : over;
}

#endif
