#include "driver/routines.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "driver/distributed.h"
#include "driver/rows/irregular.h"

routine in_precision(const routine *row, precision p, const named_call *calls, bool distributed) {
    routine r = *row;
    r.precision = p;
    r.distributed = distributed;
    while (calls->stem && strcmp(calls->stem, row->stem) != 0)
        calls++;
    r.call = calls->call;
    snprintf(r.name, sizeof r.name, "%s%c%s", distributed ? "p" : "", letter_of_precision(p),
             p & COMPLEX && row->complex_stem ? row->complex_stem : row->stem);
    return r;
}

static routine on_one_rank[MOST_ROUTINES];
static size_t serial_count, count;

static void add_row(const routine *row) {
    static const named_call *const calls[] = {
        [IN_S] = s_calls, [IN_D] = d_calls, [IN_C] = c_calls, [IN_Z] = z_calls};
    for (precision p = 0; p < PRECISIONS; p++) {
        on_one_rank[count] = in_precision(row, p, calls[p], false);
        count += on_one_rank[count].call != NULL;
    }
}

static void make_table(void) {
    static const routine *const families[] = {level3_rows,    cholesky_rows, inverse_rows,
                                              lu_rows,        qr_rows,       tiled_rows,
                                              auxiliary_rows, batch_rows,    tile_matrix_rows};
    for (size_t family = 0; family < COUNT(families); family++) {
        serial_count = families[family] == batch_rows ? count : serial_count;
        for (const routine *row = families[family]; row->stem; row++)
            add_row(row);
    }
    const routine as_tasks = task_row(level3_rows);
    add_row(&as_tasks);
}

size_t serial_routines(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_table);
    return serial_count;
}

const routine *routine_at(size_t index) {
    return index < serial_routines() || index < count ? &on_one_rank[index]
                                                      : distributed_routine(index - count);
}

bool is_irregular(const routine *r) {
    return r->methods || r->parameters & USES(P_FUSION);
}

const routine *find_routine(const char *name) {
    for (size_t i = 0; routine_at(i); i++)
        if (strcasecmp(name, routine_at(i)->name) == 0)
            return routine_at(i);
    return NULL;
}

const routine *serial_routine(precision p, const char *stem) {
    for (size_t i = 0; routine_at(i) && !routine_at(i)->distributed; i++)
        if (on_one_rank[i].precision == p && strcmp(stem, on_one_rank[i].stem) == 0)
            return &on_one_rank[i];
    return NULL;
}

const routine *distributed_twin(const routine *r) {
    char name[sizeof r->name + 1];
    snprintf(name, sizeof name, "p%s", r->name);
    return find_routine(name);
}

operand_shapes shapes_of(const routine *r, const test_case *c) {
    operand_shapes shapes = r->shapes;
    if (r->reshape)
        r->reshape(c, &shapes);
    return shapes;
}

void limit_case(const routine *r, test_case *c) {
    if (r->limit_sizes)
        r->limit_sizes(c);
    if (r->transposes_by && r->precision & COMPLEX && letter_of(c, P_TRANS) != 'N')
        c->of[P_TRANS].word[0] = r->transposes_by;
}

int64_t extent_of(const test_case *c, parameter_id id) {
    const int64_t m = size_of(c, P_M);
    const int64_t n = size_of(c, P_N);
    if (id < PARAMETERS)
        return size_of(c, id);
    return id == ONE ? 1 : (id == SHORTER_SIDE) == (m < n) ? m : n;
}
