// Solves with an arrow matrix: two tiles on the diagonal, and a last row that couples them.
#include <stdio.h>
#include <tilelib_irregular.h>

int main(void) {
    const int64_t sizes[] = {1, 1, 1};
    const int64_t rows[] = {2, 2};
    const int64_t cols[] = {0, 1};
    double b[] = {5, 5, 6};
    lib_tile_matrix *a = NULL;
    int info = lib_tile_matrix_create('d', 3, sizes, 2, rows, cols, &a);
    for (int64_t j = 0; j < 3 && info == 0; j++) {
        *(double *)lib_tile_matrix_tile(a, 2, j) = 1;
        *(double *)lib_tile_matrix_tile(a, j, j) = 4;
    }
    info = info != 0 ? info : lib_dpotrf_irregular(NULL, a);
    info = info != 0 ? info : lib_dpotrs_irregular(NULL, a, 1, b, 3);
    lib_tile_matrix_destroy(a);
    printf("%s: x = %.3f %.3f %.3f\n", lib_strerror(info), b[0], b[1], b[2]);
    return info != 0;
}
