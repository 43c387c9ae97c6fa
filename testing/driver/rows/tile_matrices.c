// Cholesky on irregular tiles. Entries follow from their indices, so the check needs no second
// copy: it solves with the factor, and multiplies by those entries.
#include <stdlib.h>

#include "driver/problem.h"
#include "driver/rows/irregular.h"
#include "kernels/matrix.h"

static void add_tile(tile_state *s, int64_t i, int64_t j) {
    s->rows = room_for_one_more(s->rows, (size_t)s->present, sizeof *s->rows);
    s->cols = room_for_one_more(s->cols, (size_t)s->present, sizeof *s->cols);
    s->rows[s->present] = i;
    s->cols[s->present++] = j;
}

// A band has --k diagonals on each side, and an arrow --k full rows. A sparse matrix has about two
// tiles in each column of a band.
static void choose_tiles(tile_state *s, uint64_t *random) {
    int64_t head = s->count;
    while (head > 0 && s->start[head] > s->n - s->width)
        head--;
    for (int64_t j = 0, end = 0; j < s->count; j++) {
        while (end < s->count && s->start[end] < s->start[j + 1] + s->width)
            end++;
        add_tile(s, j, j);
        const int64_t first = s->pattern == ARROW ? max64(head, j + 1) : j + 1;
        for (int64_t i = first; i < (s->pattern == ARROW ? s->count : end); i++)
            if (s->pattern != SPARSE || random_between(random, 1, end - first) <= 2)
                add_tile(s, i, j);
    }
}

// For i >= j, in a tile of the pattern. It is exact in single precision.
static number entry_at(const tile_state *s, int64_t i, int64_t j) {
    uint64_t random = s->seed;
    if (i == j || (s->pattern == BAND && i - j > s->width))
        return i == j ? s->diagonal : 0;
    random_skip(&random, 2 * (uint64_t)(i + j * s->n));
    const double re = (double)(float)random_signed(&random);
    return number_of(re, s->x.precision & COMPLEX ? (double)(float)random_signed(&random) : 0);
}

typedef void entry_visitor(void *argument, const dense *entry, int64_t i, int64_t j);

// Those of the pattern, on and below the diagonal.
static void visit_entries(const tile_state *s, entry_visitor *visit, void *argument) {
    for (int64_t t = 0; t < s->present; t++) {
        const range rows = between(s->start[s->rows[t]], s->start[s->rows[t] + 1]);
        const range cols = between(s->start[s->cols[t]], s->start[s->cols[t] + 1]);
        const dense tile = {{lib_tile_matrix_tile(s->a, s->rows[t], s->cols[t])},
                            .ld = rows.count,
                            .precision = s->x.precision};
        for (int64_t j = cols.first; j < end_of(cols); j++)
            for (int64_t i = max64(rows.first, j); i < end_of(rows); i++) {
                const dense entry = block_at(&tile, i - rows.first, j - cols.first, 1, 1);
                visit(argument, &entry, i, j);
            }
    }
}

static void generate_entry(void *state, const dense *entry, int64_t i, int64_t j) {
    const tile_state *s = state;
    put(entry, 0, 0, entry_at(s, i, j));
    if (s->band.entries && i - j <= s->width)
        put(&s->band, i - j, j, entry_at(s, i, j));
}

static void take_from_band(void *state, const dense *entry, int64_t i, int64_t j) {
    const tile_state *s = state;
    put(entry, 0, 0, i - j <= s->width ? get(&s->band, i - j, j) : 0);
}

static void restore(void *state) {
    tile_state *s = state;
    dense_copy(&s->x, &s->b);
    s->is_in_band = false;
    if (!s->is_factored) {
        lib_tile_matrix_clear(s->a);
        visit_entries(s, generate_entry, s);
    }
}

// Of the entries that are not zero in a band; of whole tiles, with the fill-in, in the others.
static void count_flops(tile_state *s, bool solves) {
    const double entries =
        (double)lib_tile_matrix_bytes(s->a) / (double)entry_bytes(s->x.precision);
    for (int64_t j = 0; j < s->count && !solves; j++) {
        const char *next = j + 1 < s->count ? lib_tile_matrix_tile(s->a, j + 1, j + 1)
                                            : (char *)lib_tile_matrix_tile(s->a, 0, 0) +
                                                  lib_tile_matrix_bytes(s->a);
        const int64_t size = s->start[j + 1] - s->start[j];
        const int64_t height = (next - (char *)lib_tile_matrix_tile(s->a, j, j)) / size /
                               (int64_t)entry_bytes(s->x.precision);
        for (int64_t l = 0; l < size; l++)
            s->flops += pow((double)min64(height - l, s->pattern == BAND ? s->width + 1 : s->n), 2);
    }
    s->flops += solves ? 4 * entries * (double)s->x.cols : 0;
}

static void make(const routine *r, const test_case *c, problem *p) {
    tile_state *s = p->state = allocate(1, sizeof *s);
    const bool solves = r->parameters & USES(P_NRHS);
    const int64_t largest = size_of(c, P_TILE);
    const int64_t least =
        r->parameters & USES(P_LEAST) ? min64(size_of(c, P_LEAST), largest) : largest;
    uint64_t random = s->seed = (uint64_t)size_of(c, P_SEED);
    s->pattern = (tile_pattern_kind)choice_of(c, P_PATTERN);
    s->n = p->n;
    s->width = min64(p->k, max64(p->n - 1, 0));
    s->diagonal =
        ceil(3 * sqrt((double)(s->pattern == ARROW ? s->n : 2 * (s->width + 2 * largest))));
    if (16.0 * (double)s->n * (double)(s->width + 2 * largest + p->nrhs) > physical_memory_bytes())
        die("%s: these sizes do not fit in memory", r->name);
    s->start = allocate((size_t)(s->n / max64(least, 1) + 2), sizeof *s->start);
    int64_t *sizes = allocate((size_t)(s->n / max64(least, 1) + 1), sizeof *sizes);
    for (; s->start[s->count] < s->n; s->count++) {
        sizes[s->count] =
            min64(random_between(&random, max64(least, 1), largest), s->n - s->start[s->count]);
        s->start[s->count + 1] = s->start[s->count] + sizes[s->count];
    }
    choose_tiles(s, &random);
    const int info = lib_tile_matrix_create(letter_of_precision(r->precision), s->count, sizes,
                                            s->present, s->rows, s->cols, &s->a);
    if (info != 0)
        die("%s: %s", r->name, lib_strerror(info));
    free(sizes);
    s->b = dense_new(r->precision, s->n, solves ? p->nrhs : 2, size_of(c, P_PAD));
    fill_uniform(&s->b, &random);
    s->x = dense_clone(&s->b);
    s->solver = serial_routine(r->precision, "potrs_irregular");
    count_flops(s, solves);
    if (solves) {
        restore(s);
        serial_routine(r->precision, "potrf_irregular")->call(NULL, p);
    }
    s->is_factored = solves;
}

typedef struct {
    const tile_state *s;
    dense residual, row_sums;
} residual_sums;

static void subtract_entry(void *argument, const dense *entry, int64_t i, int64_t j) {
    const residual_sums *r = argument;
    const number a = entry_at(r->s, i, j);
    (void)entry;
    *at(&r->row_sums, i, 0) += cabs(a);
    *at(&r->row_sums, j, 0) += i > j ? cabs(a) : 0;
    for (int64_t l = 0; l < r->residual.cols && a != 0; l++) {
        put(&r->residual, i, l, get(&r->residual, i, l) - a * get(&r->s->x, j, l));
        if (i > j)
            put(&r->residual, j, l, get(&r->residual, j, l) - conj(a) * get(&r->s->x, i, l));
    }
}

// |A X - B| / (|A| |X| u)
static verdict judge(void *state, bool sampled) {
    tile_state *s = state;
    (void)sampled;
    if (s->is_in_band)
        visit_entries(s, take_from_band, s);
    if (!s->is_factored) {
        dense_copy(&s->x, &s->b);
        s->solver->call(NULL, &(problem){.state = s});
    }
    residual_sums r = {s, dense_converted(&s->b, in_double(s->b.precision)),
                       dense_zeros(IN_D, s->n, 1)};
    visit_entries(s, subtract_entry, &r);
    double norm = 0;
    for (int64_t i = 0; i < s->n; i++)
        norm = fmax(norm, *at(&r.row_sums, i, 0));
    const double error = norm_of(general(&r.residual, 'N'));
    const double ratio =
        error == 0 ? 0
                   : error / norm / norm_of(general(&s->x, 'N')) / unit_roundoff(s->x.precision);
    dense_free(&r.residual);
    dense_free(&r.row_sums);
    return (verdict){ratio, ratio <= RESIDUAL_LIMIT ? NULL : "the residual is too large"};
}

static uint64_t hash_bytes(const void *data, size_t bytes) {
    uint64_t sum = 1;
    for (size_t i = 0; i < bytes; i++)
        sum = (sum ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001B3);
    return sum;
}

static uint64_t hash(const void *state, bool written) {
    const tile_state *s = state;
    if (written != s->is_factored)
        return hash_bytes(lib_tile_matrix_tile(s->a, 0, 0), lib_tile_matrix_bytes(s->a));
    return written ? hash_bytes(s->x.entries, dense_bytes(&s->x)) : 0;
}

static void destroy(void *state) {
    tile_state *s = state;
    lib_tile_matrix_destroy(s->a);
    dense_free(&s->x);
    dense_free(&s->b);
    dense_free(&s->band);
    free(s->start);
    free(s->rows);
    free(s->cols);
    free(s);
}

static double flops(const problem *p) {
    return ((const tile_state *)p->state)->flops;
}

// The first call also makes the band, and is only a trial.
static void fortran_band(fortran_routine *f, const problem *p) {
    tile_state *s = p->state;
    if (!s->band.entries) {
        s->band = dense_zeros(s->x.precision, s->width + 1, s->n);
        restore(s);
    }
    ((void (*)(in, in, in, void *, in, int *, size_t))f)(
        "L", INT(s->n), INT(s->width), s->band.entries, INT(s->band.ld), INT(0), 1);
    s->is_in_band = true;
}

static const problem_methods methods = {make, restore, judge, hash, destroy};

#define IRREGULAR (USES(P_K) | USES(P_TILE) | USES(P_LEAST) | USES(P_PATTERN))

const routine tile_matrix_rows[] = {
    {.stem = "potrf_band",
     .peer_stem = "pbtrf",
     .parameters = USES(P_K) | USES(P_TILE),
     .real_flops = flops,
     .call_fortran = fortran_band,
     .methods = &methods},
    {.stem = "potrf_irregular", .parameters = IRREGULAR, .real_flops = flops, .methods = &methods},
    {.stem = "potrs_irregular",
     .parameters = IRREGULAR | USES(P_NRHS),
     .real_flops = flops,
     .methods = &methods},
    {0}};
