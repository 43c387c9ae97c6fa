// Making, viewing and copying distributed matrices.
#include "api/mpi/typed/matrix.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "api/mpi/layout.h"
#include "dist/routines.h"

// Views are cut without a context, and need only this of a table.
static const kernel_table element = {.element_size = sizeof(scalar)};

// Every rank gets a handle like `made`, or none does. `result` is argument `position`.
static int hand_out(lib_comm *comm, opinion own, const matrix_handle *made, matrix_handle **result,
                    int position) {
    matrix_handle *copy = malloc(sizeof *copy);
    if (own.info == 0)
        own.info = !result ? -position : !copy ? LIB_ERR_NO_MEMORY : 0;
    own.marks[0] ^= PRECISION_INDEX;
    const int info = agree(comm, &own, NULL, 0);
    if (info == 0 && copy && result) {
        *copy = *made;
        *result = copy;
    } else {
        free(copy);
        free(made->memory);
    }
    return info;
}

static int start_matrix(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                        matrix_handle *made, matrix_handle **result) {
    if (result)
        *result = NULL;
    *made = (matrix_handle){comm, layout ? *layout : (lib_layout){0}, .memory = NULL};
    const int info =
        is_usable(comm) ? complete_layout(comm, &made->layout, m, n, sizeof(scalar)) : LIB_ERR_MPI;
    if (info == 0) {
        made->entries = lay_out(&made->layout, comm->net.base.rank, m, n);
        bind_kernels(&made->entries, &element);
    }
    return info;
}

// Columns start on cache lines, and not all in the same cache set.
static int64_t leading_dimension(int64_t rows) {
    enum { LINE = 64 / sizeof(scalar) };
    return rows < LINE ? max64(rows, 1) : (ceil_div(rows, LINE) | 1) * LINE;
}

static bool allocate_pieces(matrix_handle *a) {
    enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };
    piece_list *own = &a->entries.own;
    double bytes = 0;
    for (piece *p = own->of; p < own->of + own->count; p++) {
        p->store.view.ld = leading_dimension(p->store.view.rows);
        bytes += (double)p->store.view.ld * (double)p->store.view.cols * sizeof(scalar) + 64;
    }
    const size_t alignment = bytes > HUGE_PAGE ? PAGE : 64;
    a->memory = bytes < 0x1p62 ? calloc((size_t)bytes + alignment, 1) : NULL;
    if (!a->memory)
        return false;
    arena room = {(char *)a->memory + (alignment - (uintptr_t)a->memory % alignment), 0};
    if (bytes > HUGE_PAGE)
        madvise(room.memory, (size_t)bytes, MADV_HUGEPAGE);
    for (piece *p = own->of; p < own->of + own->count; p++) {
        matrix *array = &p->store.view;
        array->data = arena_take(&room, (size_t)(array->ld * array->cols) * sizeof(scalar));
    }
    return true;
}

int ROUTINE(matrix_create)(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                           matrix_handle **a) {
    matrix_handle made;
    const int info = start_matrix(comm, layout, m, n, &made, a);
    if (info != 0)
        return info;
    const opinion own = {.info = allocate_pieces(&made) ? 0 : LIB_ERR_NO_MEMORY};
    return hand_out(comm, own, &made, a, 4);
}

// Puts the one piece of a block-cyclic matrix on an array that is argument `position`.
static int use_array(dist_matrix *a, const scalar *data, int64_t ld, int position) {
    matrix *local = &a->own.of[0].store.view;
    if (a->own.count == 0 || is_empty(local))
        return 0;
    local->data = without_const(data);
    local->ld = ld;
    return check_array(position, data, local->rows, local->cols, ld, sizeof *data, true);
}

int ROUTINE(matrix_wrap)(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                         scalar *local, int64_t lld, matrix_handle **a) {
    lib_layout given = layout ? *layout : (lib_layout){0};
    const bool is_whole = given.p > 0 && given.q > 0 && given.mb > 0 && given.nb > 0 &&
                          given.kind != LIB_LAYOUT_SBC && given.kind != LIB_LAYOUT_ROWS;
    given.c = !is_whole ? -1 : given.c == 0 ? 1 : given.c;
    matrix_handle made;
    const int info = start_matrix(comm, &given, m, n, &made, a);
    if (info != 0)
        return info;
    return hand_out(comm, (opinion){.info = use_array(&made.entries, local, lld, 4)}, &made, a, 6);
}

static bool lies_within(int64_t first, int64_t count, int64_t extent) {
    return first >= 0 && count >= 0 && count <= extent - first;
}

int ROUTINE(matrix_view)(lib_comm *comm, matrix_handle *a, int64_t i, int64_t j, int64_t m,
                         int64_t n, matrix_handle **view) {
    if (view)
        *view = NULL;
    if (!is_usable(comm))
        return LIB_ERR_MPI;
    matrix_handle made = {0};
    opinion own = {-1, {mark_of_matrix(a), i, j, m, n}};
    if (belongs_to(a, comm)) {
        const int64_t rows = a->entries.rows;
        const int64_t cols = a->entries.cols;
        own.info = first_bad(5, (bool[]){true, lies_within(i, 0, rows), lies_within(j, 0, cols),
                                         lies_within(i, m, rows), lies_within(j, n, cols)});
    }
    if (own.info == 0) {
        made = (matrix_handle){comm, a->layout, a->entries, NULL};
        narrow_matrix(&made.entries, (range){i, m}, (range){j, n});
    }
    return hand_out(comm, own, &made, view, 6);
}

void ROUTINE(matrix_destroy)(matrix_handle *a) {
    if (a)
        free(a->memory);
    free(a);
}

lib_layout ROUTINE(matrix_layout)(const matrix_handle *a) {
    return a ? a->layout : (lib_layout){0};
}

int ROUTINE(matrix_visit)(matrix_handle *a, ROUTINE(tile_visitor) * visit, void *user) {
    if (!a || !visit)
        return a ? -2 : -1;
    const piece_list *own = &a->entries.own;
    for (const piece *p = own->of; p < own->of + own->count; p++)
        for (range cols = own_block_from(&p->cols, 0); cols.count > 0;
             cols = own_block_from(&p->cols, end_of(cols)))
            for (range rows = own_block_from(&p->rows, 0); rows.count > 0;
                 rows = own_block_from(&p->rows, end_of(rows))) {
                const matrix tile = part_of(p, rows, cols).view;
                visit(user, rows.first, cols.first, rows.count, cols.count, (scalar *)tile.data,
                      tile.ld);
            }
    return 0;
}

// ---- Copies ----

static int64_t copy_text(dist_job *job, const void *arguments) {
    const dist_matrix *operands = arguments;
    dist_copy(job, &operands[0], &operands[1]);
    return 0;
}

static int copy(lib_comm *comm, opinion own, const dist_matrix *from, const dist_matrix *to) {
    dist_call call;
    if (dist_call_begin(&call, comm, own)) {
        add_operand(&call, from, false);
        add_operand(&call, to, false);
    }
    return dist_call_run(&call, copy_text, call.operands, 0);
}

// An array on one rank is a matrix of one tile, on a grid whose column of that rank it falls in.
static int copy_with_root(lib_comm *comm, int root, const scalar *array, int64_t ld,
                          const matrix_handle *a, bool gathers) {
    if (!is_usable(comm))
        return LIB_ERR_MPI;
    const transport *net = &comm->net.base;
    opinion own = {root < 0 || root >= net->size ? -1
                   : !belongs_to(a, comm)        ? -4
                                                 : 0,
                   {root, 0, 0, mark_of_matrix(a)}};
    if (own.info != 0)
        return copy(comm, own, NULL, NULL);
    dist_matrix at_root =
        lay_out_matrix((pattern){.p = 1, .q = root + 1, .c = 1}, net->rank, a->entries.rows,
                       a->entries.cols, INT32_MAX, INT32_MAX, 0, root);
    own.info = use_array(&at_root, array, ld, 2);
    return gathers ? copy(comm, own, &a->entries, &at_root)
                   : copy(comm, own, &at_root, &a->entries);
}

int ROUTINE(matrix_scatter)(lib_comm *comm, int root, const scalar *array, int64_t ld,
                            matrix_handle *a) {
    return copy_with_root(comm, root, array, ld, a, false);
}

int ROUTINE(matrix_gather)(lib_comm *comm, int root, scalar *array, int64_t ld,
                           const matrix_handle *a) {
    return copy_with_root(comm, root, array, ld, a, true);
}

int ROUTINE(matrix_redistribute)(lib_comm *comm, const matrix_handle *from, matrix_handle *to) {
    const opinion own = {!belongs_to(from, comm) ? -1
                         : !belongs_to(to, comm) || to->entries.rows != from->entries.rows ||
                                 to->entries.cols != from->entries.cols
                             ? -2
                             : 0,
                         {mark_of_matrix(from), mark_of_matrix(to)}};
    return own.info == 0 ? copy(comm, own, &from->entries, &to->entries)
                         : copy(comm, own, NULL, NULL);
}
