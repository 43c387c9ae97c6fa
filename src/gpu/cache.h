// A cache of tiles on each device, for matrices that lie elsewhere. It orders the steps that touch
// a tile, so a pipeline only says what it needs, and when it will need it again.
#ifndef GPU_CACHE_H
#define GPU_CACHE_H

#include "gpu/kernels.h"
#include "static/tiling.h"

typedef enum { PAGEABLE, PINNED, ON_DEVICE } memory_kind;

typedef struct slot slot;

typedef struct {
    slot *copies[LIB_MAX_DEVICES];
    mark stored;
} tile_state;

// Its tiles are square. In a triangle, those on the diagonal are triangles.
typedef struct {
    matrix view;
    matrix_part part;
    memory_kind kind;
    axis rows, cols;
    tile_state *tiles;
} cached_matrix;

#define NEVER INT64_MAX

struct slot {
    device *device;
    cached_matrix *matrix; // NULL: it is empty
    int64_t i, j;
    matrix view;
    bool is_held; // from `take` to `store`
    int64_t last_use, next_use;
    mark written;
    int64_t read[MOST_STREAMS]; // the last post of each stream that covers a read
};

// Pageable memory is copied through a pinned tile, by the context's threads.
typedef struct {
    mark busy;
    matrix pinned, target; // of a download that has yet to reach its target
    matrix_part part;
} staging_tile;

enum { MOST_OPERANDS = 3, UPLOADS = 3, DOWNLOADS = 5 }; // the last two are of staging tiles

typedef struct {
    gpu *gpu;
    executor *host;
    cached_matrix operands[MOST_OPERANDS];
    int operand_count;

    int64_t tile_size, capacity; // the second is in tiles, on each device
    size_t tile_bytes;
    slot *slots;
    int64_t fetches;
    staging_tile staging[UPLOADS + DOWNLOADS];
    int64_t uploads, downloads; // that were staged
} tile_cache;

// Given the fields up to `operand_count`, and the first three of each operand. False if there is no
// memory; either way it must be closed.
bool cache_open(tile_cache *cache);
// Waits until all that was stored has arrived.
void cache_close(tile_cache *cache);

// Tile rows are dealt cyclically.
static inline device *device_of_row(const tile_cache *cache, int64_t i) {
    return &cache->gpu->devices[i % cache->gpu->count];
}

// A tile to read, which no step will write again. `next_use` only ranks the tiles for eviction. It
// stays while one more is fetched.
slot *fetch(tile_cache *cache, device *d, cached_matrix *a, int64_t i, int64_t j, int64_t next_use);

// A tile to write, once in a call, with its entries if it `reads` them. It stays until it is
// stored.
slot *take(tile_cache *cache, device *d, cached_matrix *a, int64_t i, int64_t j, bool reads);
void store(tile_cache *cache, slot *tile, int64_t next_use);

// The shape of the step, with the views of these tiles. Its flags for conjugation are kept.
void multiply_slots(stream *s, product step, slot *a, slot *b, slot *c);
void solve_slots(stream *s, triangular_system step, slot *t, slot *x);
void factor_slot(const pivot_log *log, slot *a);

#endif
