#include "driver/routines.h"

#include <strings.h>

#include "driver/distributed.h"
#include "driver/rows/rows.h"

static const routine *const families[] = {level3_rows, cholesky_rows, inverse_rows,
                                          lu_rows,     qr_rows,       auxiliary_rows};

const routine *routine_at(size_t index) {
    for (size_t family = 0; family < COUNT(families); family++)
        for (const routine *r = families[family]; r->name; r++)
            if (index-- == 0)
                return r;
    return distributed_routine(index);
}

size_t serial_routines(void) {
    size_t count = 0;
    for (size_t family = 0; family < COUNT(families); family++)
        for (const routine *r = families[family]; r->name; r++)
            count++;
    return count;
}

const routine *find_routine(const char *name) {
    for (size_t i = 0; routine_at(i); i++)
        if (strcasecmp(name, routine_at(i)->name) == 0)
            return routine_at(i);
    return NULL;
}

int64_t extent_of(const test_case *c, parameter_id id) {
    const int64_t m = size_of(c, P_M);
    const int64_t n = size_of(c, P_N);
    if (id < PARAMETERS)
        return size_of(c, id);
    return id == ONE ? 1 : (id == SHORTER_SIDE) == (m < n) ? m : n;
}
