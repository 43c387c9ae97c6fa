// Turns rows of a factor into magnitudes and residues: one pass for their norms, one to convert.
#include "kernels/int8/int8.h"

// Both passes take the rows in groups of HALF x GROUP_DEPTH entries.
enum { GROUP_DEPTH = 8, GROUP_VECTORS = HALF / LANES, WORD_DEPTH = 4 };

typedef struct {
    int64_t i, l;
    vec x[2][GROUP_VECTORS][GROUP_DEPTH]; // by parts
} group;

// Adding this rounds a number below 2^51 to an integer.
#define ROUNDER 0x1.8p52

// An integer of up to 2^MOST_BITS is high 2^40 + low, and its residues need only 51-bit sums.
#define SPLIT 0x1p40
enum { MOST_BITS = 83 };

// Visits the groups along memory. Entries past the edges are zero.
INLINE void load_group(group *g, const converted_operand *x, int64_t outer, int64_t inner) {
    const matrix *a = &x->view;
    g->i = (a->transposed ? outer : inner) * HALF;
    g->l = x->converted + (a->transposed ? inner : outer) * GROUP_DEPTH;
    const int64_t first_col = x->reversed ? a->cols - GROUP_DEPTH - g->l : g->l;
    UNROLL
    for (int64_t v = 0; v < GROUP_VECTORS; v++) {
        UNROLL
        for (int64_t q = 0; q < GROUP_DEPTH; q += LANES) {
            const range rows = {g->i + v * LANES, min64(LANES, a->rows - g->i - v * LANES)};
            const range cols = {first_col + q, min64(LANES, a->cols - first_col - q)};
            const entry_square s = rows.count > 0 && cols.count > 0
                                       ? square_at(a, rows, cols, PART_ALL)
                                       : (entry_square){0};
            load_entries(g->x[0][v] + q, g->x[1][v] + q, s);
            for (int j = 0; j < s.place.cols; j++)
                __builtin_prefetch(stored_column(s, j) + 8 * (int64_t)LINE_BYTES, 0, 2);
        }
    }
}

// The groups, padded to whole panels and steps.
typedef struct {
    int64_t outer, inner;
} group_counts;

static group_counts count_groups(const converted_operand *x) {
    const int64_t down = round_up(x->view.rows, PANEL) / HALF;
    const int64_t along = round_up(x->view.cols - x->converted, STEP) / GROUP_DEPTH;
    return x->view.transposed ? (group_counts){down, along} : (group_counts){along, down};
}

INLINE panel_summary *summary_at(const converted_operand *x, int64_t i) {
    return &x->store->summaries[(x->first_row + i) / PANEL];
}

static void add_up_rows(const converted_operand *x) {
    const group_counts counts = count_groups(x);
    for (int64_t outer = 0; outer < counts.outer; outer++)
        for (int64_t inner = 0; inner < counts.inner; inner++) {
            group g;
            load_group(&g, x, outer, inner);
            panel_summary *s = summary_at(x, g.i);
            UNROLL
            for (int64_t v = 0; v < GROUP_VECTORS; v++) {
                const int64_t r = g.i % PANEL + v * LANES;
                vec squares = vec_splat(0);
                vec sizes = vec_splat(0);
                for (int part = 0; part < x->store->parts; part++) {
                    UNROLL
                    for (int q = 0; q < GROUP_DEPTH; q++) {
                        squares = vec_fmadd(g.x[part][v][q], g.x[part][v][q], squares);
                        sizes += vec_abs(g.x[part][v][q]);
                    }
                }
                vec_store(s->squares + r, vec_load(s->squares + r) + squares);
                vec_store(s->sizes + r, vec_load(s->sizes + r) + sizes);
            }
        }
}

// A row gets its scale when it first has a norm, and keeps it as the depth grows.
static void summarize(panel_summary *s, const residue_store *store, int64_t depth) {
    const double doubt = 0x1p-20; // far more than the rounding errors of the sums
    double largest_norm = 0;
    s->largest_scale = 0;
    for (int r = 0; r < PANEL; r++) {
        const double norm = sqrt(s->squares[r]);
        if (!is_usable_row(s->squares[r], s->sizes[r]) ||
            norm * s->scale[r] > ldexp(1, MOST_BITS - 1))
            s->slip[r] = (double)NAN;
        if (isnan(s->slip[r])) {
            s->scale[r] = 0;
            continue;
        }
        if (s->scale[r] == 0 && norm > 0) {
            const int exponent = (int)floor(store->bits - 0x1p-10 - log2(norm));
            s->scale[r] = ldexp(1, exponent);
            s->unit[r] = ldexp(1, -exponent);
            s->slip[r] = store->parts > 1 ? 0.7072 : 0.5;
        }
        s->norm1[r] = s->sizes[r] * s->scale[r] * (1 + doubt);
        s->norm2[r] = norm * s->scale[r] * (1 - doubt);
        largest_norm =
            fmax(largest_norm, norm * s->scale[r] * (1 + doubt) + s->slip[r] * sqrt((double)depth));
        s->largest_scale = fmax(s->largest_scale, s->scale[r]);
    }
    s->bits = log2(fmax(largest_norm, 1));
}

// Two sizes in a word, each cut to bfloat16.
INLINE words magnitudes_of(vec first, vec second) {
    const word_bits low = (word_bits) __builtin_convertvector(first * MAGNITUDE_SCALE, floats);
    const word_bits high = (word_bits) __builtin_convertvector(second * MAGNITUDE_SCALE, floats);
    return (words)(low >> 16U | (high & 0xFFFF0000U));
}

typedef struct {
    double modulus, reciprocal, split; // split is 2^40 modulo the modulus, at most 127 in size
} reducer;

// Four residues in a word. The three lower bytes are summed with 128 added to each, so that none
// borrows from the next; flipping their top bits takes it off again.
INLINE words residues_of(const vec high[WORD_DEPTH], const vec low[WORD_DEPTH], const reducer *by) {
    vec word = vec_splat(0x808080);
    UNROLL
    for (int q = 0; q < WORD_DEPTH; q++) {
        const vec x = vec_fmadd(high[q], vec_splat(by->split), low[q]);
        const vec quotient = vec_fmadd(x, vec_splat(by->reciprocal), vec_splat(ROUNDER)) - ROUNDER;
        const vec residue = vec_fnmadd(quotient, vec_splat(by->modulus), x);
        word = vec_fmadd(residue, vec_splat(1 << 8 * q), word);
    }
    return __builtin_convertvector(word, words) ^ 0x808080;
}

// These two write one line of each of their planes, from columns `first` to `first` + 3 of the
// group.
INLINE void write_magnitudes(char *line, const residue_store *store, const group *g, int first,
                             const double *scale) {
    UNROLL
    for (size_t v = 0; v < GROUP_VECTORS; v++) {
        vec x[WORD_DEPTH];
        UNROLL
        for (int q = 0; q < WORD_DEPTH; q++) {
            const vec re = g->x[0][v][first + q];
            x[q] =
                (store->parts > 1 ? modulus_from_below(re, g->x[1][v][first + q]) : vec_abs(re)) *
                vec_load(scale + v * LANES);
        }
        stream_words(line + v * sizeof(words), magnitudes_of(x[0], x[1]));
        stream_words(line + store->plane_bytes + v * sizeof(words), magnitudes_of(x[2], x[3]));
    }
}

INLINE void write_residues(char *line, const residue_store *store, const group *g, int part,
                           int first, const double *scale, const reducer *reducers) {
    const size_t stride = store->plane_bytes * (size_t)store->parts;
    vec high[GROUP_VECTORS][WORD_DEPTH];
    vec low[GROUP_VECTORS][WORD_DEPTH];
    UNROLL
    for (size_t v = 0; v < GROUP_VECTORS; v++) {
        UNROLL
        for (int q = 0; q < WORD_DEPTH; q++) {
            const vec x = g->x[part][v][first + q] * vec_load(scale + v * LANES);
            high[v][q] = vec_fmadd(x, vec_splat(1 / SPLIT), vec_splat(ROUNDER)) - ROUNDER;
            low[v][q] = vec_fnmadd(high[v][q], vec_splat(SPLIT), x) + ROUNDER - ROUNDER;
        }
    }
    line += (size_t)plane_of(store, 0, part) * store->plane_bytes;
    for (const reducer *by = reducers, *end = by + store->moduli; by < end; by++, line += stride) {
        UNROLL
        for (size_t v = 0; v < GROUP_VECTORS; v++)
            stream_words(line + v * sizeof(words), residues_of(high[v], low[v], by));
    }
}

static void convert_rows(const converted_operand *x, const crt_tables *crt) {
    const residue_store *store = x->store;
    const group_counts counts = count_groups(x);
    reducer reducers[MAX_MODULI];
    for (int t = 0; t < store->moduli; t++)
        reducers[t] =
            (reducer){crt->modulus[t], 1.0 / crt->modulus[t], remainder(SPLIT, crt->modulus[t])};

    for (int64_t outer = 0; outer < counts.outer; outer++)
        for (int64_t inner = 0; inner < counts.inner; inner++) {
            group g;
            load_group(&g, x, outer, inner);
            const int64_t r = g.i % PANEL;
            const int64_t l = g.l % store->chunk;
            char *line = store->planes + panel_offset(store, x->first_row + g.i - r, g.l - l) +
                         l / STEP * STEP_BYTES + r / HALF * TILE_BYTES +
                         l % STEP / WORD_DEPTH * LINE_BYTES;
            const double *scale = summary_at(x, g.i)->scale + r;
            for (int first = 0; first < GROUP_DEPTH; first += WORD_DEPTH, line += LINE_BYTES) {
                write_magnitudes(line, store, &g, first, scale);
                for (int part = 0; part < store->parts; part++)
                    write_residues(line, store, &g, part, first, scale, reducers);
            }
        }
}

static NOINLINE void convert(const converted_operand *x, const crt_tables *crt) {
    for (int64_t i = 0; i < x->view.rows && x->converted == 0; i += PANEL)
        memset(summary_at(x, i), 0, sizeof(panel_summary));
    add_up_rows(x);
    for (int64_t i = 0; i < x->view.rows; i += PANEL)
        summarize(summary_at(x, i), x->store, x->view.cols);
    convert_rows(x, crt);
}

void KERNEL(convert)(const converted_operand *x, const crt_tables *crt) {
    const unsigned mode = enter_default_mode();
    convert(x, crt);
    _mm_sfence();
    _mm_setcsr(mode);
}
