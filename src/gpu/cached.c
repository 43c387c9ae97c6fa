// The pipelines on the tile cache. Each is left-looking, so a tile of the result goes to its device
// once and comes back once.
#include "gpu/routines.h"

// Neighbouring tiles go to different streams, so that one's tail overlaps the next.
static stream *stream_for(device *d, int64_t turn) {
    return &d->streams[turn % 2 == 0 ? UPDATE : OTHER_UPDATE];
}

// ---- C = alpha A B^T + beta C ----

// Steps are counted by tiles of C: along its rows, within a band of columns.
typedef struct {
    range band;
    int64_t step, i, j;
} product_step;

static void multiply_tile(tile_cache *cache, const product *p, product_step at) {
    cached_matrix *a = &cache->operands[0];
    cached_matrix *b = &cache->operands[cache->operand_count - 2]; // A itself, in a syrk
    cached_matrix *c = &cache->operands[cache->operand_count - 1];
    device *d = device_of_row(cache, at.i);
    const int64_t next_a = at.j + 1 < end_of(at.band) ? at.step + 1
                           : at.j + 1 < c->cols.tiles ? at.step + at.band.count * c->rows.tiles
                                                      : NEVER;
    const int64_t next_b =
        at.i + cache->gpu->count < c->rows.tiles ? at.step + at.band.count : NEVER;
    const bool is_both = a == b && common(at.band, single(at.i)).count > 0;
    slot *sum = take(cache, d, c, at.i, at.j, p->beta != 0);
    product step = *p;
    step.part = at.i == at.j ? p->part : PART_ALL;
    for (int64_t l = 0; l < a->cols.tiles; l++, step.beta = 1) {
        slot *left = fetch(cache, d, a, at.i, l, is_both ? min64(next_a, next_b) : next_a);
        multiply_slots(stream_for(d, at.step), step, left, fetch(cache, d, b, at.j, l, next_b),
                       sum);
    }
    store(cache, sum, NEVER);
}

// A band of B stays in the cache while the rows of A pass by.
int cached_multiply(tile_cache *cache, const product *p) {
    const cached_matrix *c = &cache->operands[cache->operand_count - 1];
    const int64_t width = max64(cache->capacity / cache->operands[0].cols.tiles - 2, 1);
    product_step at = {.step = 0};
    for (int64_t first = 0; first < c->cols.tiles; first += width) {
        at.band = common(whole(c->cols.tiles), (range){first, width});
        for (at.i = 0; at.i < c->rows.tiles && !cache->gpu->has_failed; at.i++)
            for (at.j = first; at.j < end_of(at.band); at.j++, at.step++)
                if (p->part == PART_ALL || (p->part == PART_LOWER ? at.i >= at.j : at.i <= at.j))
                    multiply_tile(cache, p, at);
    }
    return 0;
}

// ---- X T^T = alpha B ----

// Turn k of a row solves for its tile k, or the k-th from its far end if T is upper.
static void solve_tile(tile_cache *cache, triangular_system s, int64_t i, int64_t turn,
                       int64_t wave) {
    cached_matrix *t = &cache->operands[0];
    cached_matrix *x = &cache->operands[1];
    const int64_t last = x->cols.tiles - 1;
    const int64_t j = s.part == PART_LOWER ? turn : last - turn;
    const int64_t now = i / wave * (last + 1) + turn;
    const int64_t next_x = turn < last ? now + 1 : NEVER;
    const int64_t next_t = i % wave + cache->gpu->count < wave ? now : now + last + 1;
    device *d = device_of_row(cache, i);
    stream *worker_stream = stream_for(d, i / cache->gpu->count + turn);
    slot *tile = take(cache, d, x, i, j, true);
    // B(i,j) = alpha B(i,j) - X(i,l) T(j,l)^T
    for (int64_t earlier = 0; earlier < turn; earlier++, s.alpha = 1) {
        const int64_t l = s.part == PART_LOWER ? earlier : last - earlier;
        slot *solved = fetch(cache, d, x, i, l, next_x);
        multiply_slots(worker_stream, (product){s.x, s.t, .alpha = -1, .beta = s.alpha}, solved,
                       fetch(cache, d, t, j, l, next_t), tile);
    }
    // X(i,j) = B(i,j) T(j,j)^-T
    solve_slots(worker_stream, s, fetch(cache, d, t, j, j, next_t), tile);
    store(cache, tile, next_x);
}

// A wave of the rows of X stays in the cache while T passes by.
int cached_trsm(tile_cache *cache, const triangular_system *s) {
    const cached_matrix *x = &cache->operands[1];
    const int64_t wave = max64(cache->capacity / x->cols.tiles - 2, 1) * cache->gpu->count;
    for (int64_t first = 0; first < x->rows.tiles; first += wave)
        for (int64_t turn = 0; turn < x->cols.tiles && !cache->gpu->has_failed; turn++)
            for (int64_t i = first; i < min64(first + wave, x->rows.tiles); i++)
                solve_tile(cache, *s, i, turn, wave);
    return 0;
}

// ---- A = L L^H, out of core, after Ren, Ltaief, Abdulah and Keyes ----

// The next diagonal tile waits for the first two of a column, so their streams have priority.
static void factor_tile(tile_cache *cache, const pivot_log *log, int64_t i, int64_t j) {
    cached_matrix *l = &cache->operands[0];
    const int64_t tiles = l->rows.tiles;
    const int64_t next_of_row_i = (j + 1) * tiles + i;
    const int64_t next_of_row_j = i + cache->gpu->count < tiles ? j * tiles + i + 1 : NEVER;
    const operand plain = in_place(l->view);
    device *d = device_of_row(cache, i);
    stream *s = i - j <= PANEL ? &d->streams[i - j] : stream_for(d, i / cache->gpu->count);
    slot *tile = take(cache, d, l, i, j, true);
    // A(i,j) -= L(i,k) L(j,k)^H
    for (int64_t k = 0; k < j; k++) {
        slot *left = fetch(cache, d, l, i, k, next_of_row_i);
        multiply_slots(s,
                       (product){plain, conjugate_operand(plain), .alpha = -1, .beta = 1,
                                 .part = i == j ? PART_LOWER : PART_ALL},
                       left, fetch(cache, d, l, j, k, next_of_row_j), tile);
    }
    if (i == j) // A(j,j) = L(j,j) L(j,j)^H
        factor_slot(log, tile);
    else // L(i,j) = A(i,j) L(j,j)^-H
        solve_slots(s, (triangular_system){conjugate_operand(plain), plain, 1, PART_LOWER, false},
                    fetch(cache, d, l, j, j, next_of_row_j), tile);
    store(cache, tile, i == j ? next_of_row_j : next_of_row_i);
}

int cached_potrf(tile_cache *cache) {
    const cached_matrix *l = &cache->operands[0];
    pivot_log log;
    if (!open_pivot_log(&log, cache->gpu, &l->view, l->rows.unit, l->rows.unit))
        return ON_HOST;
    for (int64_t j = 0; j < l->cols.tiles && !cache->gpu->has_failed; j++)
        for (int64_t i = j; i < l->rows.tiles; i++)
            factor_tile(cache, &log, i, j);
    await_all(cache->gpu);
    return cache->gpu->has_failed ? 0 : first_bad_pivot(&log);
}
