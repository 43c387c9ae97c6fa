#include "driver/problem.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/devices.h"
#include "driver/distributed.h"
#include "driver/residuals.h"

// Rounded to the routine's precision.
static number coefficient_of(const routine *r, const test_case *c, parameter_id id) {
    const double angle =
        r->precision & COMPLEX ? c->of[P_PHASE].number * (id == P_ALPHA ? 1 : -1) : 0;
    const number x = c->of[id].number * number_of(cos(angle), sin(angle));
    return r->precision & SINGLE ? (number)(float complex)x : x;
}

// A pivot takes the place of a double.
static precision precision_of(const routine *r, int x) {
    return r->kind[x] == PIVOTS ? IN_D : r->kind[x] == REALS ? r->precision & SINGLE : r->precision;
}

static void free_handle(problem *p) {
    if (p->handle)
        lib_tile_factors_destroy(*p->handle);
    free(p->handle);
}

problem problem_new(const routine *r, const test_case *asked, const dense *file) {
    test_case limited = *asked;
    const test_case *c = &limited;
    limit_case(r, &limited);
    problem p = {.stem = r->stem,
                 .precision = r->precision,
                 .hermitian = r->hermitian,
                 .m = size_of(c, P_M),
                 .n = size_of(c, P_N),
                 .k = size_of(c, P_K),
                 .nrhs = size_of(c, P_NRHS),
                 .norm = letter_of(c, P_NORM),
                 .side = letter_of(c, P_SIDE),
                 .uplo = letter_of(c, P_UPLO),
                 .trans = letter_of(c, P_TRANS),
                 .transa = letter_of(c, P_TRANSA),
                 .transb = letter_of(c, P_TRANSB),
                 .diag = letter_of(c, P_DIAG),
                 .alpha = coefficient_of(r, c, P_ALPHA),
                 .beta = coefficient_of(r, c, P_BETA)};
    p.memory = (unsigned)choice_of(c, P_MEMORY);
    p.methods = r->methods;
    if (p.methods) {
        p.methods->make(r, c, &p);
        return p;
    }
    if (r->parameters & USES(P_FUSION)) {
        p.tasks = allocate(1, sizeof *p.tasks);
        p.tasks->tile = size_of(c, P_TILE);
        p.tasks->options =
            (lib_task_options){(lib_policy)choice_of(c, P_POLICY), (int)size_of(c, P_WINDOW),
                               (int)size_of(c, P_FUSION), .measure = true};
    }
    const operand_shapes shapes = shapes_of(r, c);
    const int64_t pad = size_of(c, P_PAD);

    double bytes = 0;
    for (int x = 0; x < shapes.count; x++)
        bytes += 2 * (double)entry_bytes(r->precision) *
                 (double)(extent_of(c, shapes.of[x][0]) + pad + 1) *
                 (double)extent_of(c, shapes.of[x][1]);
    bytes /= r->distributed ? 2 * rank_count() : 1;
    if (bytes > physical_memory_bytes())
        die("%s: these sizes need about %.3g GB, and there are %.3g", r->name, bytes / 1e9,
            physical_memory_bytes() / 1e9);

    for (int x = 0; x < shapes.count; x++) {
        const dense size = {.rows = extent_of(c, shapes.of[x][0]),
                            .cols = extent_of(c, shapes.of[x][1]),
                            .precision = precision_of(r, x)};
        p.x[x] = r->distributed ? size : dense_new(size.precision, size.rows, size.cols, pad);
    }
    if (file && (file->rows != p.x[A].rows || file->cols != p.x[A].cols))
        die("%s: %s cannot take a matrix of %" PRId64 " x %" PRId64, c->of[P_MATRIX].path, r->name,
            file->rows, file->cols);
    if (r->distributed)
        spread_operands(r, c, &p);
    if (r->makes_handle)
        p.handle = allocate(1, sizeof(lib_tile_factors *));
    r->fill(&p, &(generator){c, file, (uint64_t)size_of(c, P_SEED)});
    for (int x = 0; x < OPERANDS; x++)
        p.x[x].as_generated = r->use[x] != READ;
    return p;
}

void problem_free(problem *p) {
    if (p->methods)
        p->methods->destroy(p->state);
    free(p->tasks);
    free_operands(p);
    for (int x = 0; x < OPERANDS; x++)
        dense_free(&p->x[x]);
    dense_free(&p->factored);
    free_handle(p);
}

problem problem_copy(const routine *r, const problem *original) {
    problem copy = *original;
    if (r->methods)
        r->methods->restore(copy.state);
    for (int x = 0; x < OPERANDS; x++)
        if (r->use[x] != READ) {
            copy.x[x] = dense_clone(&original->x[x]);
            copy.x[x].as_generated = false;
        }
    if (r->makes_handle)
        copy.handle = allocate(1, sizeof(lib_tile_factors *));
    place_operands(&copy);
    return copy;
}

void problem_restore(const routine *r, problem *copy, const problem *original) {
    if (r->methods)
        r->methods->restore(copy->state);
    for (int x = 0; x < OPERANDS; x++)
        if (r->use[x] != READ && r->distributed)
            regenerate(&copy->x[x]);
        else if (r->use[x] != READ)
            memcpy(copy->x[x].data, original->x[x].data, dense_bytes(&original->x[x]));
    for (int x = 0; x < OPERANDS; x++)
        if (r->use[x] != READ)
            send_operand(copy, x);
}

void problem_free_copy(const routine *r, problem *copy) {
    free_placed_operands(copy);
    for (int x = 0; x < OPERANDS; x++)
        if (r->use[x] != READ)
            dense_free(&copy->x[x]);
    if (r->makes_handle)
        free_handle(copy);
}

int problem_call(const routine *r, lib_context *ctx, fortran_routine *peer, const problem *copy) {
    problem moved;
    int info = 0;
    if (copy->memory != IN_PAGEABLE) {
        moved = as_placed(copy);
        copy = &moved;
    }
    if (peer)
        r->call_fortran(peer, copy);
    else
        info = r->call(ctx, copy);
    if (copy->memory == IN_DEVICE)
        await_device();
    return info;
}

static uint64_t bits_of(const dense *a, int64_t i, int64_t j) {
    uint64_t bits[2] = {0};
    memcpy(bits, address_of(a, i, j), entry_bytes(a->precision));
    return bits[0] + 3 * bits[1];
}

// A sum over the entries, so that it does not matter which rank has which.
typedef struct {
    uint64_t key, sum;
    bool with_padding;
} hashing;

static void hash_tile(void *sum, int64_t i, int64_t j, const dense *tile) {
    hashing *h = sum;
    for (int64_t col = 0; col < tile->cols; col++) {
        uint64_t key = h->key + (uint64_t)(j + col);
        key = random_bits(&key);
        for (int64_t row = 0; row < (h->with_padding ? tile->ld : tile->rows); row++) {
            uint64_t state = key ^ bits_of(tile, row, col);
            random_skip(&state, (uint64_t)(i + row));
            h->sum += random_bits(&state);
        }
    }
}

uint64_t problem_hash(const routine *r, const problem *p, bool written) {
    if (r->methods)
        return r->methods->hash(p->state, written);
    hashing h = {.with_padding = !r->distributed};
    for (int x = 0; x < OPERANDS; x++, h.key += UINT64_C(1) << 40U)
        if ((r->use[x] != READ) == written)
            visit_tiles(&p->x[x], hash_tile, &h);
    double halves[] = {(double)(h.sum >> 32U), (double)(h.sum & UINT32_MAX)};
    if (r->distributed)
        sum_over_ranks(halves, COUNT(halves));
    return ((uint64_t)halves[0] << 32U) + (uint64_t)halves[1];
}

typedef struct {
    const dense *before;
    char uplo;
    bool changed;
} outside_check;

// What shards have outside their triangle is NaN.
static void check_outside(void *state, int64_t i, int64_t j, const dense *tile) {
    outside_check *c = state;
    const dense poison = {{&(typed_number){0}}, .precision = tile->precision};
    put(&poison, 0, 0, POISON);
    for (int64_t col = 0; col < tile->cols; col++)
        for (int64_t row = 0; row < (c->before->shards ? tile->rows : tile->ld); row++)
            if ((row >= tile->rows || !in_triangle(c->uplo, i + row, j + col)) &&
                bits_of(tile, row, col) !=
                    (c->before->shards ? bits_of(&poison, 0, 0) : bits_of(c->before, row, col)))
                c->changed = true;
}

static bool changed_outside(const dense *before, const dense *after, char uplo) {
    outside_check check = {before, uplo, false};
    visit_tiles(after, check_outside, &check);
    return before->shards ? max_over_ranks(check.changed) > 0 : check.changed;
}

verdict problem_judge(const routine *r, const problem *original, const problem *result, int info,
                      bool sampled) {
    fetch_operands(result);
    if (info != 0)
        return (verdict){(double)NAN, lib_strerror(info)};
    if (r->methods)
        return r->methods->judge(result->state, sampled);
    verdict v = {r->residual(original, result, sampled), NULL};
    if (!(v.residual <= RESIDUAL_LIMIT))
        v.fault = "the residual is too large";
    for (int x = 0; x < OPERANDS; x++)
        if (r->use[x] != READ &&
            changed_outside(&original->x[x], &result->x[x],
                            (char)(r->use[x] == WRITTEN ? 'G' : original->uplo)))
            v.fault = "the padding or the other triangle was written";
    return v;
}
