#include "static/emulated/store.h"

// Keeps the planes, which are written side by side, in different cache sets.
enum { PLANE_GAP = 65 * 64 };

// The chunks are even, so that none is mostly padding.
residue_store shape_store(const kernel_table *kernels, int64_t rows, int64_t depth, int64_t width) {
    residue_store s = {.rows = round_up(rows, PANEL),
                       .parts = kernels->parts,
                       .chunks = ceil_div(depth, 2 * width)};
    s.chunk = round_up(ceil_div(depth, s.chunks), STEP);
    s.plane_bytes = (size_t)(s.chunks * s.rows * s.chunk) + PLANE_GAP;
    return s;
}

// A chunk is two block columns. When chunk c is begun, the block rows before 2 c are dead and the
// rest need c + 1 slots each: half as many at once, at most, as the triangle has in all.
residue_store shape_triangular_store(const kernel_table *kernels, int64_t rows, int64_t width) {
    const int64_t block_rows = ceil_div(rows, width);
    residue_store s = {.rows = round_up(rows, PANEL),
                       .parts = kernels->parts,
                       .chunk = 2 * width,
                       .slot_rows = width,
                       .chunks = ceil_div(block_rows, 2)};
    int64_t most_slots = 0;
    for (int64_t c = 0; c < s.chunks; c++)
        most_slots = max64(most_slots, (c + 1) * (block_rows - 2 * c));
    s.plane_bytes = (size_t)(most_slots * s.slot_rows * s.chunk) + PLANE_GAP;
    return s;
}

// Each slot takes the place of the oldest dead one, or else a new place.
static void assign_slots(const residue_store *s) {
    int64_t places = 0;
    int64_t dead_row = 0;
    int64_t dead_chunk = 0;
    for (int64_t c = 0; c < s->chunks; c++)
        for (int64_t r = 2 * c; r * s->slot_rows < s->rows; r++) {
            const bool reuses = dead_row < 2 * c;
            s->slots[r * s->chunks + c] =
                reuses ? s->slots[dead_row * s->chunks + dead_chunk] : places++;
            if (reuses && ++dead_chunk > dead_row / 2) {
                dead_row++;
                dead_chunk = 0;
            }
        }
}

static size_t summary_bytes(const residue_store *s) {
    return (size_t)(s->rows / PANEL) * sizeof(panel_summary);
}

static size_t table_bytes(const residue_store *s) {
    const int64_t entries = s->slot_rows > 0 ? ceil_div(s->rows, s->slot_rows) * s->chunks : 0;
    return (size_t)round_up(entries, 8) * sizeof *s->slots;
}

static size_t planes_bytes(const residue_store *s, int moduli) {
    return (size_t)plane_of(s, moduli, 0) * s->plane_bytes;
}

size_t store_bytes(const residue_store *s, int moduli) {
    return summary_bytes(s) + table_bytes(s) + planes_bytes(s, moduli);
}

void place_store(residue_store *s, arena *memory, int moduli) {
    s->summaries = (panel_summary *)arena_take(memory, summary_bytes(s));
    if (s->slot_rows > 0) {
        s->slots = (int64_t *)arena_take(memory, table_bytes(s));
        assign_slots(s);
    }
    s->planes = arena_take(memory, planes_bytes(s, moduli));
    s->moduli = moduli;
}

int moduli_that_fit(const residue_store *first, const residue_store *second, size_t bytes) {
    int moduli = MAX_MODULI;
    while (moduli > 0 &&
           store_bytes(first, moduli) + (second ? store_bytes(second, moduli) : 0) > bytes)
        moduli--;
    return moduli;
}
