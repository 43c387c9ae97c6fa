// The entry points of the matrix-powers kernel.
#include "dist/powers.h"

#include <stdlib.h>

#include "api/mpi/typed/matrix.h"

struct ROUTINE(stencil) {
    const lib_comm *comm;
    int64_t order, mark;
    stencil a;
    int64_t offsets[]; // then the diagonals
};
typedef ROUTINE(stencil) stencil_handle;

// A view may leave out columns, but not rows.
static bool is_in_rows(const matrix_handle *x, const lib_comm *comm) {
    return belongs_to(x, comm) && x->layout.kind == LIB_LAYOUT_ROWS &&
           x->entries.row_deal.shift == 0 &&
           x->layout.mb == max64(ceil_div(x->entries.rows, x->layout.p), 1);
}

typedef struct {
    stencil a;
    const dist_matrix *x;
} stencil_call;

static int64_t fetch_text(dist_job *job, const void *arguments) {
    const stencil_call *c = arguments;
    fetch_diagonals(job, &c->a, c->x);
    return 0;
}

static stencil_handle *new_stencil(const lib_comm *comm, const dist_matrix *diagonals,
                                   const int64_t *offsets, int ghost_steps) {
    const stencil a = shape_stencil(diagonals, offsets, ghost_steps);
    const size_t count = (size_t)diagonals->cols;
    const double bytes = bytes_of(&a.diagonals.store.view);
    stencil_handle *made =
        bytes < 0x1p62 ? malloc(sizeof *made + count * sizeof *offsets + (size_t)bytes) : NULL;
    if (!made)
        return NULL;
    const int64_t facts[] = {mark_of(offsets, count), diagonals->rows, ghost_steps};
    *made = (stencil_handle){comm, diagonals->rows, mark_of(facts, 3), a};
    made->a.offsets = memcpy(made->offsets, offsets, count * sizeof *offsets);
    made->a.diagonals.store.view.data = (char *)(made->offsets + count);
    return made;
}

int ROUTINE(stencil_create)(lib_comm *comm, const matrix_handle *diagonals, const int64_t *offsets,
                            int ghost_steps, stencil_handle **a) {
    opinion own = {first_bad(4, (bool[]){is_in_rows(diagonals, comm), offsets, ghost_steps > 0, a}),
                   {mark_of_matrix(diagonals), 0, ghost_steps}};
    if (diagonals && offsets)
        own.marks[1] = mark_of(offsets, (size_t)cols_of(diagonals, false));
    dist_call call;
    stencil_call fetch = {0};
    stencil_handle *made = NULL;
    if (dist_call_begin(&call, comm, own) && offsets) {
        fetch.x = add_operand(&call, &diagonals->entries, false);
        made = new_stencil(comm, fetch.x, offsets, ghost_steps);
        if (made)
            fetch.a = made->a;
        else
            call.opinion.info = LIB_ERR_NO_MEMORY;
    }
    const int info = dist_call_run(&call, fetch_text, &fetch, 0);
    if (info != 0)
        free(made);
    if (a)
        *a = info == 0 ? made : NULL;
    return info;
}

void ROUTINE(stencil_destroy)(stencil_handle *a) {
    free(a);
}

static int64_t powers_text(dist_job *job, const void *arguments) {
    const stencil_call *c = arguments;
    dist_powers(job, &c->a, c->x);
    return 0;
}

int PARALLEL(powers)(lib_comm *comm, const stencil_handle *a, matrix_handle *v) {
    const bool a_good = a && a->comm == comm;
    const bool v_good = a_good && is_in_rows(v, comm) && rows_of(v, false) == a->order;
    const opinion own = {first_bad(2, (bool[]){a_good, v_good}),
                         {a ? a->mark : 0, mark_of_matrix(v)}};
    dist_call call;
    stencil_call powers = {0};
    if (dist_call_begin(&call, comm, own))
        powers = (stencil_call){a->a, add_operand(&call, &v->entries, false)};
    const int info = dist_call_run(&call, powers_text, &powers, 0);
    dist_call_report(&call, info, "p" ROUTINE_NAME("powers"), "");
    return info;
}
