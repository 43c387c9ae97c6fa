#include "stress/pivots.h"

#include <string.h>

#include "driver/rows/irregular.h"
#include "stress/soak.h"

static bool is_among(const routine *r, const char *stems) {
    const char *found = strstr(stems, r->stem);
    return found && found[-1] == ' ' && found[strlen(r->stem)] == ' ';
}

static number not_positive(uint64_t *random) {
    static const double entries[] = {0, -1, (double)NAN};
    return ONE_OF(random, entries);
}

static int spoil_member(uint64_t *random, const batch_state *b) {
    if (b->count == 0)
        return 0;
    const int64_t i = random_between(random, 0, b->count - 1);
    return spoil_pivot(random, b->member, &b->copies[i]) != 0 ? (int)i + 1 : 0;
}

static int spoil_tile(uint64_t *random, const tile_state *s) {
    if (s->count == 0)
        return 0;
    const int64_t t = random_between(random, 0, s->count - 1);
    const dense tile = {{lib_tile_matrix_tile(s->a, t, t)},
                        .ld = s->start[t + 1] - s->start[t],
                        .precision = s->x.precision};
    const int64_t k = random_between(random, 0, tile.ld - 1);
    put(&tile, k, k, not_positive(random));
    return (int)(s->start[t] + k + 1);
}

int spoil_pivot(uint64_t *random, const routine *r, const problem *p) {
    const dense *a = &p->x[A];
    if (r->parameters & USES(P_COUNT))
        return spoil_member(random, p->state);
    if (is_among(r, " potrf_band potrf_irregular "))
        return spoil_tile(random, p->state);
    if (a->rows == 0 || a->cols == 0)
        return 0;
    const int64_t k = random_between(random, 0, (a->rows < a->cols ? a->rows : a->cols) - 1);
    if (is_among(r, " potrf posv sposv "))
        put(a, k, k, not_positive(random));
    else if (is_among(r, " trtri potri getri ") && p->diag == 'N')
        put(a, k, k, 0);
    else if (is_among(r, " getrf gesv sgesv getrf_incpiv "))
        memset(address_of(a, 0, k), 0, (size_t)a->rows * entry_bytes(a->precision));
    else
        return 0;
    return (int)k + 1;
}
