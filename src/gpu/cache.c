#include "gpu/cache.h"

#include <stdlib.h>

// A step needs three tiles. With fewer than ENOUGH, copies cannot run ahead of the arithmetic.
enum { FEWEST = 3, ENOUGH = 12, SMALLEST_TILE = 32 };

// ---- Memory ----

// Returns how many tiles the operands have.
static int64_t cut_tiles(tile_cache *cache, int64_t size) {
    int64_t tiles = 0;
    cache->tile_size = size;
    cache->tile_bytes = 256;
    for (cached_matrix *a = cache->operands; a < cache->operands + cache->operand_count; a++) {
        a->rows = uniform_axis(a->view.rows, size);
        a->cols = uniform_axis(a->view.cols, size);
        tiles += a->part == PART_ALL ? a->rows.tiles * a->cols.tiles
                                     : a->rows.tiles * (a->rows.tiles + 1) / 2;
        const int64_t bytes = a->rows.unit * a->cols.unit * a->view.kernels->element_size;
        cache->tile_bytes = (size_t)max64((int64_t)cache->tile_bytes, round_up(bytes, 256));
    }
    return tiles;
}

// An eighth of what is free is left to cuBLAS and the program.
static size_t room_on_devices(gpu *g) {
    size_t room = g->cap;
    for (device *d = g->devices; d < g->devices + g->count && use_device(d); d++) {
        size_t unused = 0;
        size_t total = 0;
        check(g, (int)cudaMemGetInfo(&unused, &total));
        unused = d->tiles.bytes + unused / 8 * 7;
        room = unused < room ? unused : room;
    }
    return room;
}

// A tile of 2048 fills a large GPU, and takes about twice as long to copy as to multiply by.
// Smaller matrices need smaller tiles, or the first and last copies would overlap nothing.
static int64_t best_tile_size(const tile_cache *cache) {
    const matrix *output = &cache->operands[cache->operand_count - 1].view;
    const int64_t extent = max64(output->rows, output->cols);
    return extent >= 12000 ? 2048 : extent >= 3000 ? 1024 : 512;
}

static bool reserve_tiles(tile_cache *cache) {
    gpu *g = cache->gpu;
    const int64_t fixed = cache->host->tile_size;
    for (size_t room = room_on_devices(g); !g->has_failed;
         room = (size_t)cache->capacity * cache->tile_bytes / 2) {
        int64_t tiles = cut_tiles(cache, fixed ? fixed : best_tile_size(cache));
        while (!fixed && cache->tile_size > SMALLEST_TILE &&
               (int64_t)(room / cache->tile_bytes) < min64(ENOUGH, tiles))
            tiles = cut_tiles(cache, cache->tile_size / 2);
        cache->capacity = min64((int64_t)(room / cache->tile_bytes), max64(tiles, FEWEST));
        bool fits = cache->capacity >= FEWEST;
        if (!fits)
            return false;
        for (device *d = g->devices; d < g->devices + g->count && fits; d++)
            fits = make_reserve(g, d, &d->tiles, (size_t)cache->capacity * cache->tile_bytes);
        if (fits)
            return make_reserve(g, NULL, &g->staging, (UPLOADS + DOWNLOADS) * cache->tile_bytes);
    }
    return false;
}

bool cache_open(tile_cache *cache) {
    gpu *g = cache->gpu;
    if (!reserve_tiles(cache))
        return false;
    cache->slots = calloc((size_t)(cache->capacity * g->count), sizeof *cache->slots);
    bool fits = cache->slots != NULL;
    for (int64_t i = 0; i < cache->capacity * g->count && fits; i++) {
        device *d = &g->devices[i / cache->capacity];
        cache->slots[i] = (slot){
            d, .view.data = d->tiles.memory + (size_t)(i % cache->capacity) * cache->tile_bytes,
            .last_use = -ENOUGH, .next_use = NEVER};
    }
    for (cached_matrix *a = cache->operands; a < cache->operands + cache->operand_count && fits;
         a++) {
        a->tiles = calloc((size_t)(a->rows.tiles * a->cols.tiles), sizeof *a->tiles);
        fits = a->tiles != NULL;
    }
    return fits;
}

// ---- The order of the steps on a tile ----

static void before_writing(stream *s, const slot *tile) {
    gpu *g = s->device->gpu;
    await_mark(s, tile->written);
    for (int i = 0; i < g->count * ROLES; i++)
        await_mark(s, (mark){&g->devices[i / ROLES].streams[i % ROLES], tile->read[i]});
}

static void note_read(slot *tile, mark m) {
    tile->read[m.stream->number] = m.post;
}

static void put_view(operand *step, const slot *tile) {
    const bool conjugated = step->view.conjugated;
    *step = in_place(tile->view);
    step->view.conjugated = conjugated;
}

void multiply_slots(stream *s, product step, slot *a, slot *b, slot *c) {
    put_view(&step.a, a);
    put_view(&step.b, b);
    step.c = c->view;
    await_mark(s, a->written);
    await_mark(s, b->written);
    before_writing(s, c);
    device_multiply(s, &step);
    c->written = post_mark(s);
    note_read(a, c->written);
    note_read(b, c->written);
}

void solve_slots(stream *s, triangular_system step, slot *t, slot *x) {
    put_view(&step.t, t);
    put_view(&step.x, x);
    await_mark(s, t->written);
    before_writing(s, x);
    device_solve(s, &step);
    x->written = post_mark(s);
    note_read(t, x->written);
}

// The log's read of the tile is covered by that of `store`, in the same stream.
void factor_slot(const pivot_log *log, slot *a) {
    before_writing(&a->device->streams[DIAGONAL], a);
    a->written = device_factor(a->device, log, &a->view, a->j);
}

// ---- Copies ----

static tile_state *state_of(const cached_matrix *a, int64_t i, int64_t j) {
    return &a->tiles[i + j * a->rows.tiles];
}

static matrix home_of(const slot *tile) {
    const cached_matrix *a = tile->matrix;
    matrix home = tile_view(a->view, &a->rows, tile->i, &a->cols, tile->j);
    home.conjugated = false;
    return home;
}

static matrix_part part_of(const slot *tile) {
    return tile->i == tile->j ? tile->matrix->part : PART_ALL;
}

// A copy engine moves rectangles, and so would touch the other triangle of a host's array.
static bool is_staged(const slot *tile) {
    return tile->matrix->kind == PAGEABLE ||
           (tile->matrix->kind == PINNED && part_of(tile) != PART_ALL);
}

static void finish_staging(tile_cache *cache, staging_tile *s) {
    await_on_host(s->busy);
    if (s->target.data && !cache->gpu->has_failed)
        cache->gpu->copy(cache->host, &s->target, s->part, &s->pinned);
    *s = (staging_tile){0};
}

static staging_tile *stage(tile_cache *cache, int64_t index, const slot *tile) {
    staging_tile *s = &cache->staging[index];
    finish_staging(cache, s);
    s->pinned = tile->view;
    s->pinned.data = cache->gpu->staging.memory + (size_t)index * cache->tile_bytes;
    return s;
}

// From another device if it has the tile, which need then not have reached the host.
static void load(tile_cache *cache, slot *tile) {
    const tile_state *state = state_of(tile->matrix, tile->i, tile->j);
    stream *upload = &tile->device->streams[UPLOAD];
    matrix source = home_of(tile);
    slot *peer = NULL;
    staging_tile *staged = NULL;
    for (int d = 0; d < cache->gpu->count && state->stored.stream; d++)
        peer = state->copies[d] && state->copies[d] != tile ? state->copies[d] : peer;
    if (!peer && is_staged(tile)) {
        for (staging_tile *s = cache->staging + UPLOADS; s < cache->staging + UPLOADS + DOWNLOADS;
             s++)
            if (s->target.data == source.data)
                finish_staging(cache, s);
        staged = stage(cache, cache->uploads++ % UPLOADS, tile);
        if (!cache->gpu->has_failed)
            cache->gpu->copy(cache->host, &staged->pinned, part_of(tile), &source);
    } else {
        await_mark(upload, peer ? peer->written : state->stored);
    }
    before_writing(upload, tile);
    device_copy(upload, &tile->view, peer ? &peer->view : staged ? &staged->pinned : &source);
    tile->written = post_mark(upload);
    if (peer)
        note_read(peer, tile->written);
    if (staged)
        staged->busy = tile->written;
}

void store(tile_cache *cache, slot *tile, int64_t next_use) {
    stream *download = &tile->device->streams[DOWNLOAD];
    const matrix home = home_of(tile);
    staging_tile *staged =
        is_staged(tile) ? stage(cache, UPLOADS + cache->downloads++ % DOWNLOADS, tile) : NULL;
    await_mark(download, tile->written);
    device_copy(download, staged ? &staged->pinned : &home, &tile->view);
    const mark stored = state_of(tile->matrix, tile->i, tile->j)->stored = post_mark(download);
    note_read(tile, stored);
    if (staged)
        *staged = (staging_tile){stored, staged->pinned, home, part_of(tile)};
    tile->is_held = false;
    tile->last_use = cache->fetches;
    tile->next_use = next_use;
}

void cache_close(tile_cache *cache) {
    for (int64_t i = 0; i < DOWNLOADS; i++)
        finish_staging(cache, &cache->staging[UPLOADS + (cache->downloads + i) % DOWNLOADS]);
    await_all(cache->gpu);
    for (int i = 0; i < cache->operand_count; i++)
        free(cache->operands[i].tiles);
    free(cache->slots);
}

// ---- Eviction ----

// The tile that is needed last, after Belady; but not one of the latest, whose steps the copy would
// have to wait for.
static bool goes_before(const tile_cache *cache, const slot *a, const slot *b) {
    const int64_t lately = cache->fetches - ENOUGH / 2;
    if (a->last_use > lately || b->last_use > lately || a->next_use == b->next_use)
        return a->last_use < b->last_use;
    return a->next_use > b->next_use;
}

static slot *place(tile_cache *cache, device *d, cached_matrix *a, int64_t i, int64_t j) {
    const int64_t number = d - cache->gpu->devices;
    slot *first = cache->slots + number * cache->capacity;
    slot *tile = first;
    for (slot *other = first; other < first + cache->capacity; other++)
        tile = tile->is_held || (!other->is_held && goes_before(cache, other, tile)) ? other : tile;
    if (tile->matrix)
        state_of(tile->matrix, tile->i, tile->j)->copies[number] = NULL;
    state_of(a, i, j)->copies[number] = tile;
    tile->matrix = a;
    tile->i = i;
    tile->j = j;
    const matrix home = home_of(tile);
    tile->view = dense_view(tile->view.data, home.rows, home.cols, home.kernels, home.transposed);
    return tile;
}

slot *fetch(tile_cache *cache, device *d, cached_matrix *a, int64_t i, int64_t j,
            int64_t next_use) {
    slot *tile = state_of(a, i, j)->copies[d - cache->gpu->devices];
    if (!tile) {
        tile = place(cache, d, a, i, j);
        load(cache, tile);
    }
    tile->last_use = ++cache->fetches;
    tile->next_use = next_use;
    return tile;
}

// A triangle of a device's array comes back as a square, so the square must go.
slot *take(tile_cache *cache, device *d, cached_matrix *a, int64_t i, int64_t j, bool reads) {
    slot *tile = place(cache, d, a, i, j);
    tile->is_held = true;
    if (reads || (a->kind == ON_DEVICE && part_of(tile) != PART_ALL))
        load(cache, tile);
    return tile;
}
