// The entry points that make and reach a matrix of irregular tiles.
#include "api/tile_matrix.h"

#include <stdlib.h>
#include <string.h>

#include "api/call.h"

static bool are_sizes(int64_t count, const int64_t sizes[]) {
    int64_t order = 0;
    for (int64_t i = 0; i < count; order += sizes[i++])
        if (!sizes || sizes[i] < 1 || sizes[i] > INT32_MAX - order)
            return false;
    return true;
}

static int check_pattern(int64_t count, tile_pattern pattern) {
    for (int64_t i = 0; i < pattern.count; i++) {
        if (!pattern.rows || pattern.rows[i] < 0 || pattern.rows[i] >= count)
            return -5;
        if (!pattern.cols || pattern.cols[i] < 0 || pattern.cols[i] > pattern.rows[i])
            return -6;
    }
    return 0;
}

int lib_tile_matrix_create(char precision, int64_t count, const int64_t sizes[], int64_t present,
                           const int64_t rows[], const int64_t cols[], lib_tile_matrix **a) {
    static const size_t element_sizes[] = {4, 8, 8, 16};
    const tile_pattern pattern = {present, rows, cols};
    int index = 0;
    while (index < 4 && !is_flag(precision, "SDCZ"[index]))
        index++;
    if (a)
        *a = NULL;
    int info = first_bad(4, (bool[]){index < 4, count >= 0, are_sizes(count, sizes), present >= 0});
    info = info ? info : check_pattern(count, pattern);
    if (info != 0 || !a)
        return info ? info : -7;

    lib_tile_matrix *made = malloc(sizeof *made);
    if (!made || !tile_matrix_init(&made->tiles, count, sizes, pattern, element_sizes[index])) {
        lib_tile_matrix_destroy(made);
        return LIB_ERR_NO_MEMORY;
    }
    made->precision = index;
    made->element_size = element_sizes[index];
    *a = made;
    return 0;
}

void lib_tile_matrix_destroy(lib_tile_matrix *a) {
    if (a)
        tile_matrix_free(&a->tiles);
    free(a);
}

void *lib_tile_matrix_tile(lib_tile_matrix *a, int64_t i, int64_t j) {
    const int64_t tile = a && j >= 0 && j < a->tiles.count ? find_tile(&a->tiles, i, j) : -1;
    return tile < 0 ? NULL : a->tiles.entries + (size_t)a->tiles.offset[tile] * a->element_size;
}

size_t lib_tile_matrix_bytes(const lib_tile_matrix *a) {
    return a ? (size_t)a->tiles.offset[a->tiles.first[a->tiles.count]] * a->element_size : 0;
}

void lib_tile_matrix_clear(lib_tile_matrix *a) {
    if (a)
        memset(a->tiles.entries, 0, lib_tile_matrix_bytes(a));
}
