#include "compat/scalapack/grid.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

// The program's BLACS has these.
#define OF_BLACS __attribute__((weak, visibility("default")))
OF_BLACS void Cblacs_get(int context, int what, int *answer);
OF_BLACS void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
OF_BLACS MPI_Comm Cblacs2sys_handle(int handle);
OF_BLACS void Cfree_blacs_system_handle(int handle);

// ---- Settings ----

static int kind_from_environment(void) {
    static const char *const names[] = {[LIB_LAYOUT_AUTO] = "auto",
                                        [LIB_LAYOUT_2D] = "2d",
                                        [LIB_LAYOUT_25D] = "2.5d",
                                        [LIB_LAYOUT_SBC] = "sbc"};
    const char *name = getenv("TILELIB_LAYOUT");
    for (int kind = LIB_LAYOUT_AUTO; kind <= LIB_LAYOUT_SBC; kind++)
        if (!name || !*name || strcasecmp(name, names[kind]) == 0)
            return kind;
    fputs("tilelib: TILELIB_LAYOUT must be auto, 2d, 2.5d or sbc; taking auto\n", stderr);
    return LIB_LAYOUT_AUTO;
}

// The first rank's hold for all, since a launcher may give the others another environment. As on
// threads, a fixed tile size takes calls too small to gain.
static bool agree_on_settings(blacs_grid *grid, MPI_Comm ranks, bool is_first) {
    const char *tile_size = getenv("TILELIB_TILE_SIZE");
    int settings[] = {is_first ? kind_from_environment() : 0,
                      tile_size && strtol(tile_size, NULL, 10) > 0};
    const bool agreed = MPI_Bcast(settings, 2, MPI_INT, 0, ranks) == MPI_SUCCESS;
    grid->kind = (lib_layout_kind)settings[0];
    grid->least_flops = settings[1] ? 1 : 1e7 * grid->rows * grid->cols;
    return agreed;
}

// ---- Grids. Each is an attribute of the communicator that BLACS keeps for it. ----

static int free_grid(MPI_Comm ranks, int key, void *grid, void *unused) {
    (void)ranks;
    (void)key;
    (void)unused;
    if (grid)
        lib_comm_destroy(((blacs_grid *)grid)->comm);
    free(grid);
    return MPI_SUCCESS;
}

static blacs_grid *new_grid(MPI_Comm ranks, int rows, int cols, int place) {
    blacs_grid made = {.rows = rows, .cols = cols};
    blacs_grid *grid = malloc(sizeof *grid);
    int rank = -1;
    MPI_Comm_rank(ranks, &rank);
    // Given no place for its result by one rank, it fails on all.
    const bool is_good = agree_on_settings(&made, ranks, rank == 0) && grid && rank == place;
    if (lib_comm_create(NULL, ranks, is_good ? &made.comm : NULL) != 0 || !grid) {
        free(grid);
        return NULL;
    }
    *grid = made;
    return grid;
}

// BLACS is not safe for threads, so no two are in here at once.
const blacs_grid *grid_of(int context) {
    enum { COMMUNICATOR = 10 };
    static int key = MPI_KEYVAL_INVALID;
    int rows = -1;
    int cols = -1;
    int row = -1;
    int col = -1;
    if (Cblacs_gridinfo && Cblacs_get && Cblacs2sys_handle && Cfree_blacs_system_handle)
        Cblacs_gridinfo(context, &rows, &cols, &row, &col);
    if (row < 0 ||
        (key == MPI_KEYVAL_INVALID &&
         MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_grid, &key, NULL) != MPI_SUCCESS))
        return NULL;
    int handle = 0;
    Cblacs_get(context, COMMUNICATOR, &handle);
    MPI_Comm ranks = Cblacs2sys_handle(handle);
    Cfree_blacs_system_handle(handle);

    void *grid = NULL;
    int is_known = 0;
    MPI_Comm_get_attr(ranks, key, &grid, &is_known);
    if (!is_known) {
        grid = new_grid(ranks, rows, cols, row * cols + col);
        MPI_Comm_set_attr(ranks, key, grid);
    }
    return grid;
}

// ---- Layouts ----

description describe(const int *descriptor) {
    enum { TYPE, CONTEXT, ROWS, COLS, FIRST_BLOCK };
    const int type = descriptor[TYPE];
    const int *rest = descriptor + FIRST_BLOCK + (type == 2 ? 2 : 0);
    if (type != 1 && type != 2)
        return (description){.context = descriptor[CONTEXT]};
    return (description){descriptor[CONTEXT],
                         descriptor[ROWS],
                         descriptor[COLS],
                         rest[4],
                         {.mb = rest[0], .nb = rest[1], .first_row = rest[2], .first_col = rest[3]},
                         descriptor[FIRST_BLOCK] == rest[0] &&
                             descriptor[FIRST_BLOCK + 1] == rest[1] && rest[2] >= 0 &&
                             rest[3] >= 0};
}

// Layers lie side by side in the grid, so they move no data. They must save a tenth of the traffic
// that docs/distributed.md gives, unless they are asked for.
static int layers_of(const blacs_grid *g) {
    for (int layers = 2; layers <= g->cols && layers <= LIB_MAX_LAYERS && g->kind == LIB_LAYOUT_25D;
         layers++)
        if (g->cols % layers == 0)
            return layers;
    const bool two_pay =
        g->cols % 2 == 0 && 1.1 * (g->rows + (g->cols - 1) / 2.0) < g->rows + g->cols - 2;
    return g->kind == LIB_LAYOUT_AUTO && two_pay ? 2 : 1;
}

lib_layout layout_on(const blacs_grid *grid, const description *d) {
    lib_layout l = d->layout;
    l.c = layers_of(grid);
    l.p = grid->rows;
    l.q = grid->cols / l.c;
    l.kind = l.c > 1 ? LIB_LAYOUT_25D : LIB_LAYOUT_2D;
    return l;
}

// In triangles: moving there and back sends four, and no rank may fall idle.
bool factors_in_sbc(const blacs_grid *grid) {
    const int ranks = grid->rows * grid->cols;
    const int r = (int)((1 + sqrt(1 + 8.0 * ranks)) / 2);
    const int layers = layers_of(grid);
    const bool pays =
        r * (r - 1) / 2 == ranks && r - 2 + 4 < grid->rows + grid->cols / layers + layers - 3;
    return grid->kind == LIB_LAYOUT_SBC || (grid->kind == LIB_LAYOUT_AUTO && pays);
}
