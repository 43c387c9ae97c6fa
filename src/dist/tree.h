// Trees over the ranks that need a tile. A broadcast goes down one, and a reduction up.
#ifndef DIST_TREE_H
#define DIST_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A set of ranks is an array with a bit for each.
typedef uint64_t rank_set;

static inline size_t words_for(int ranks) {
    return ((size_t)ranks + 63) / 64;
}

static inline void add_rank(rank_set *set, int rank) {
    set[rank / 64] |= UINT64_C(1) << (unsigned)(rank % 64);
}

static inline bool has_rank(const rank_set *set, int rank) {
    return set[rank / 64] >> (unsigned)(rank % 64) & 1U;
}

static inline int count_ranks(const rank_set *set, int ranks) {
    int count = 0;
    for (size_t i = 0; i < words_for(ranks); i++)
        count += __builtin_popcountll(set[i]);
    return count;
}

typedef enum { BINOMIAL, FLAT, CHAIN } tree_shape;

// Lists the root, then the others in cyclic order from it, and returns how many that makes.
static inline int list_members(const rank_set *set, int ranks, int root, int *members) {
    int count = 0;
    members[count++] = root;
    for (int rank = (root + 1) % ranks; rank != root; rank = rank + 1 < ranks ? rank + 1 : 0)
        if (has_rank(set, rank))
            members[count++] = rank;
    return count;
}

// Places are positions in that list. The root, at 0, has no parent.
static inline int parent_of(tree_shape shape, int place) {
    if (shape == BINOMIAL)
        return place - (1 << (31 - __builtin_clz((unsigned)place)));
    return shape == CHAIN ? place - 1 : 0;
}

#endif
