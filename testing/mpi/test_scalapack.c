// Wrapped local arrays and views of them, beside ScaLAPACK on the same arrays. For six ranks.
#include <math.h>

#include "mpi/harness.h"

void Cblacs_get(int context, int what, int *answer);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_gridexit(int context);
int numroc_(in n, in block, in own, in first, in count);
void pdgemm_(in transa, in transb, in m, in n, in k, in alpha, in a, in ia, in ja, in desca, in b,
             in ib, in jb, in descb, in beta, double *c, in ic, in jc, in descc);
void pdpotrf_(in uplo, in n, double *a, in ia, in ja, in desca, int *info, size_t uplo_length);

enum { N = 128 };

typedef struct {
    lib_layout layout;
    int context, row, col; // all -1 on a rank outside the grid
} blacs_grid;

// One local array for each library.
typedef struct {
    dense ours, theirs;
    int descriptor[9];
    lib_dmatrix *whole, *view;
} twin;

static void fill_tile(void *seed, int64_t i, int64_t j, int64_t rows, int64_t cols, double *tile,
                      int64_t ld) {
    for (int64_t col = j; col < j + cols; col++)
        for (int64_t row = i; row < i + rows; row++) {
            uint64_t random = *(uint64_t *)seed + (uint64_t)(N * row * col + row + col);
            tile[row - i + (col - j) * ld] = random_signed(&random) + (row == col ? 30 : 0);
        }
}

// With a view from the 1-based (i, j).
static twin twin_new(const blacs_grid *g, uint64_t seed, int i, int j, int m, int n) {
    const lib_layout *l = &g->layout;
    const bool inside = g->context >= 0;
    const int rows = inside ? numroc_(INT(N), INT(l->mb), &g->row, &l->first_row, &l->p) : 0;
    const int cols = inside ? numroc_(INT(N), INT(l->nb), &g->col, &l->first_col, &l->q) : 0;
    twin t = {.ours = dense_new(IN_D, rows, cols, 3),
              .descriptor = {1, g->context, N, N, (int)l->mb, (int)l->nb, l->first_row,
                             l->first_col, rows + 3}};
    assert_int_equal(
        lib_dmatrix_wrap(world, l, N, N, rows * cols > 0 ? t.ours.data : NULL, t.ours.ld, &t.whole),
        0);
    assert_int_equal(lib_dmatrix_visit(t.whole, fill_tile, &seed), 0);
    assert_int_equal(lib_dmatrix_view(world, t.whole, i - 1, j - 1, m, n, &t.view), 0);
    t.theirs = dense_clone(&t.ours);
    return t;
}

static void assert_same_and_free(twin *t) {
    for (int64_t j = 0; j < t->ours.cols; j++)
        for (int64_t i = 0; i < t->ours.ld; i++)
            assert_true(i < t->ours.rows
                            ? fabs(*at(&t->ours, i, j) - *at(&t->theirs, i, j)) <= 1e-12
                            : isnan(*at(&t->ours, i, j)));
    lib_dmatrix_destroy(t->view);
    lib_dmatrix_destroy(t->whole);
    dense_free(&t->ours);
    dense_free(&t->theirs);
}

static void compare_products(const blacs_grid *g) {
    const double alpha = 0.5;
    const double beta = 1;
    twin a = twin_new(g, 1, 1, 42, 40, 61);
    twin b = twin_new(g, 2, 30, 7, 61, 5);
    twin c = twin_new(g, 3, 11, 100, 40, 5);
    assert_int_equal(lib_pdgemm(world, 'N', 'N', alpha, a.view, b.view, beta, c.view), 0);
    if (g->context >= 0)
        pdgemm_("N", "N", INT(40), INT(5), INT(61), &alpha, a.theirs.data, INT(1), INT(42),
                a.descriptor, b.theirs.data, INT(30), INT(7), b.descriptor, &beta, c.theirs.data,
                INT(11), INT(100), c.descriptor);
    assert_same_and_free(&a);
    assert_same_and_free(&b);
    assert_same_and_free(&c);
}

static void compare_factors(const blacs_grid *g, const char *uplo) {
    const int first = g->layout.nb < N ? (int)g->layout.nb + 1 : 1;
    int info = 0;
    twin a = twin_new(g, 4, first, first, 101, 101);
    assert_int_equal(lib_pdpotrf(world, *uplo, a.view), 0);
    if (g->context >= 0)
        pdpotrf_(uplo, INT(101), a.theirs.data, &first, &first, a.descriptor, &info, 1);
    assert_int_equal(info, 0);
    assert_same_and_free(&a);
}

static void results_match_in_place_on_any_grid(void **state) {
    (void)state;
    static const lib_layout layouts[] = {
        {.p = 2, .q = 3, .mb = 8, .nb = 8},
        {.p = 2, .q = 3, .mb = 8, .nb = 8, .first_row = 1, .first_col = 2, .column_major = 1},
        {.p = 3, .q = 2, .mb = 8, .nb = 13, .first_row = 1},
        {.p = 2, .q = 3, .mb = N, .nb = N, .first_col = 1}, // five ranks own nothing
        {.p = 2, .q = 2, .mb = 8, .nb = 8},
        {.p = 1, .q = 3, .mb = 8, .nb = 8},
        {.p = 3, .q = 1, .mb = 8, .nb = 8},
        {.p = 1, .q = 5, .mb = 8, .nb = 8}};
    for (const lib_layout *l = layouts; l < layouts + COUNT(layouts); l++) {
        blacs_grid g = {.layout = *l};
        Cblacs_get(-1, 0, &g.context);
        Cblacs_gridinit(&g.context, l->column_major ? "C" : "R", l->p, l->q);
        Cblacs_gridinfo(g.context, INT(0), INT(0), &g.row, &g.col);
        compare_products(&g);
        if (l->mb == l->nb) { // ScaLAPACK's Cholesky needs that
            compare_factors(&g, "L");
            compare_factors(&g, "U");
        }
        if (g.context >= 0)
            Cblacs_gridexit(g.context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_match_in_place_on_any_grid)};
    start_mpi(MPI_THREAD_FUNNELED);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    stop_mpi();
    return failed;
}
