// Symbolic Cholesky. Column j of L has the tiles of column j of A, and those of its children in the
// elimination tree: the columns whose first tile below the diagonal is in row j.
#include "dynamic/tile_matrix.h"

#include <stdlib.h>

// Lists hold 1 + an index, and end with 0.
typedef struct {
    tile_matrix *a;
    int64_t tiles, room;
    int64_t *seen_in;            // 1 + the last column that had each row
    int64_t *child, *next_child; // of each column
    int64_t *given, *next_given; // the places in the pattern, of each column
    bool is_whole;               // memory has sufficed
} symbolic_factor;

static void add_tile(symbolic_factor *f, int64_t i, int64_t j) {
    if (f->seen_in[i] == j + 1 || !f->is_whole)
        return;
    if (f->tiles == f->room) {
        f->room = 2 * f->room + 64;
        int64_t *grown = reallocarray(f->a->row, (size_t)f->room, sizeof *grown);
        f->is_whole = grown != NULL;
        if (!grown)
            return;
        f->a->row = grown;
    }
    f->seen_in[i] = j + 1;
    f->a->row[f->tiles++] = i;
}

static void add_column(symbolic_factor *f, const tile_pattern *pattern, int64_t j) {
    tile_matrix *a = f->a;
    add_tile(f, j, j);
    for (int64_t place = f->given[j]; place > 0; place = f->next_given[place - 1])
        add_tile(f, pattern->rows[place - 1], j);
    for (int64_t child = f->child[j]; child > 0; child = f->next_child[child - 1])
        for (int64_t tile = a->first[child - 1] + 1; tile < a->first[child]; tile++)
            add_tile(f, a->row[tile], j);
    a->first[j + 1] = f->tiles;
    if (f->tiles - a->first[j] < 2)
        return;
    qsort(a->row + a->first[j], (size_t)(f->tiles - a->first[j]), sizeof *a->row, by_value);
    const int64_t parent = a->row[a->first[j] + 1];
    f->next_child[j] = f->child[parent];
    f->child[parent] = j + 1;
}

static bool find_pattern(tile_matrix *a, const tile_pattern *pattern) {
    const int64_t n = a->count;
    int64_t *lists = calloc((size_t)(4 * n + pattern->count + 1), sizeof *lists);
    if (!lists)
        return false;
    symbolic_factor f = {a,   0, 0, lists, lists + n, lists + 2 * n, lists + 3 * n, lists + 4 * n,
                         true};
    for (int64_t place = 0; place < pattern->count; place++) {
        f.next_given[place] = f.given[pattern->cols[place]];
        f.given[pattern->cols[place]] = place + 1;
    }
    for (int64_t j = 0; j < n && f.is_whole; j++)
        add_column(&f, pattern, j);
    free(lists);
    return f.is_whole;
}

// The order is under 2^31, so no offset overflows.
bool tile_matrix_init(tile_matrix *a, int64_t count, const int64_t sizes[], tile_pattern pattern,
                      size_t element_size) {
    *a = (tile_matrix){count, calloc((size_t)count + 1, sizeof *a->start),
                       .first = calloc((size_t)count + 1, sizeof *a->first)};
    if (!a->start || !a->first || !find_pattern(a, &pattern))
        return false;
    a->offset = calloc((size_t)a->first[count] + 1, sizeof *a->offset);
    if (!a->offset)
        return false;
    for (int64_t j = 0; j < count; j++) {
        a->start[j + 1] = a->start[j] + sizes[j];
        for (int64_t tile = a->first[j]; tile < a->first[j + 1]; tile++)
            a->offset[tile + 1] = a->offset[tile] + sizes[a->row[tile]] * sizes[j];
    }
    a->entries = calloc((size_t)a->offset[a->first[count]] + 1, element_size);
    return a->entries != NULL;
}

void tile_matrix_free(tile_matrix *a) {
    free(a->start);
    free(a->first);
    free(a->row);
    free(a->offset);
    free(a->entries);
}

int64_t find_tile(const tile_matrix *a, int64_t i, int64_t j) {
    const int64_t *found = bsearch(&i, a->row + a->first[j],
                                   (size_t)(a->first[j + 1] - a->first[j]), sizeof i, by_value);
    return found ? found - a->row : -1;
}
