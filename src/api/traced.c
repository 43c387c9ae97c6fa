#include "api/traced.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/emulation.h"
#include "runtime/trace.h"
#include "tilelib.h"

typedef struct {
    kernel_table table;
    emulation_kernels emulation;
    const kernel_table *real;
} traced_table;

static const kernel_table *real_of(const matrix *a) {
    return ((const traced_table *)a->kernels)->real;
}

// A kernel may call others, which are part of it.
static _Thread_local int depth;

static int64_t enter(void) {
    return depth++ == 0 ? clock_nanoseconds() : 0;
}

static void leave(const char *name, int64_t start_ns) {
    if (--depth > 0)
        return;
    trace_event e = {TRACE_KERNEL, "", start_ns, clock_nanoseconds(), .lane = OWN_LANE};
    strncpy(e.name, name, sizeof e.name - 1);
    trace_add(e);
}

// From a kernel, its name in the trace, a view among its arguments, and those.
#define TRACED(kernel, name, view, parameters, ...)                                                \
    static void kernel parameters {                                                                \
        const int64_t start_ns = enter();                                                          \
        real_of(view)->kernel(__VA_ARGS__);                                                        \
        leave(name, start_ns);                                                                     \
    }
#define TRACED_WITH(result_type, kernel, name, view, parameters, ...)                              \
    static result_type kernel parameters {                                                         \
        const int64_t start_ns = enter();                                                          \
        const result_type result = real_of(view)->kernel(__VA_ARGS__);                             \
        leave(name, start_ns);                                                                     \
        return result;                                                                             \
    }

// clang-format off
TRACED(pack, "pack", &block->view, (const operand *block), block)
TRACED(pack_symmetric, "pack", a, (const matrix *a, range rows, range cols, packing to, bool hermitian),
       a, rows, cols, to, hermitian)
TRACED(multiply, p->part == PART_ALL ? "gemm" : "syrk", &p->c, (const product *p), p)
TRACED(multiply_thin, "gemm", &p->c, (const product *p), p)
TRACED_WITH(bool, solve, "trsm", &s->x.view, (const triangular_system *s), s)
TRACED_WITH(bool, solve_thin, "trsm", &s->x.view, (const triangular_system *s), s)
TRACED_WITH(bool, solve_small, "trsm", b, (const triangular_factors *f, const matrix *b), f, b)
TRACED_WITH(int64_t, factor, "potrf", &a->view, (const operand *a), a)
TRACED(multiply_triangle, "trmm", &s->x.view, (const triangular_system *s), s)
TRACED_WITH(bool, multiply_thin_triangle, "trmm", &s->x.view, (const triangular_system *s), s)
TRACED_WITH(bool, invert, "trtri", l, (const matrix *l, inversion what), l, what)
TRACED(eliminate, "getrf", a, (const matrix *a, pivot_list pivots), a, pivots)
TRACED_WITH(bool, invert_tiny, "getri", a, (const matrix *a, pivot_list pivots), a, pivots)
TRACED_WITH(bool, eliminate_small, "getrf", a, (const matrix *a, pivot_list pivots), a, pivots)
TRACED(swap_rows, "laswp", a, (const matrix *a, pivot_list pivots, bool backward), a, pivots, backward)
TRACED(reflect, "geqrf", a, (const matrix *a, const matrix *t), a, t)
TRACED(reflect_each, "ormqr", &list->c, (const reflector_list *list), list)
TRACED(reflect_long, "ormqr", &list->c, (const reflector_list *list), list)
TRACED(measure, "norm", a, (const norm_pass *pass, const matrix *a, int64_t i, int64_t j), pass, a, i, j)
TRACED(copy, "copy", to, (const matrix *to, matrix_part part, const matrix *from), to, part, from)
TRACED(fill, "copy", a, (const matrix *a, matrix_part part, coefficient off, coefficient on), a, part, off, on)
TRACED(accumulate, "add", c, (const matrix *c, matrix_part part, coefficient beta, const matrix *addend),
       c, part, beta, addend)
TRACED(add_with_mirror, "add", w, (const product *p, const matrix *w), p, w)
// clang-format on

static void convert(const converted_operand *x, const crt_tables *crt) {
    const int64_t start_ns = enter();
    real_of(&x->view)->emulation->convert(x, crt);
    leave("convert", start_ns);
}

static void update(const emulated_product *tile, char *scratch, emulation_tally *tally) {
    const int64_t start_ns = enter();
    real_of(&tile->c)->emulation->update(tile, scratch, tally);
    leave("int8 gemm", start_ns);
}

#define TRACE(kernel) t->table.kernel = real->kernel ? (kernel) : NULL

static void make_table(traced_table *t, const kernel_table *real) {
    *t = (traced_table){*real, .real = real};
    TRACE(pack), TRACE(pack_symmetric), TRACE(multiply), TRACE(multiply_thin), TRACE(solve);
    TRACE(solve_thin), TRACE(solve_small), TRACE(factor), TRACE(multiply_triangle), TRACE(invert);
    TRACE(eliminate), TRACE(eliminate_small), TRACE(invert_tiny), TRACE(swap_rows), TRACE(reflect);
    TRACE(reflect_each), TRACE(reflect_long), TRACE(multiply_thin_triangle);
    TRACE(measure), TRACE(copy), TRACE(fill), TRACE(accumulate), TRACE(add_with_mirror);
    if (real->emulation) {
        t->emulation =
            (emulation_kernels){real->emulation->prepare, real->emulation->sample, convert, update};
        t->table.emulation = &t->emulation;
    }
}

// There are fewer sets than places for them.
const kernel_set *traced_kernels(const kernel_set *real) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct traced_set {
        const kernel_set *real;
        kernel_set set;
        traced_table tables[4];
    } known[8];
    struct traced_set *own = known;
    pthread_mutex_lock(&lock);
    while (own->real && own->real != real)
        own++;
    for (int p = 0; p < 4 && !own->real; p++) {
        make_table(&own->tables[p], real->tables[p]);
        own->set.tables[p] = &own->tables[p].table;
        own->set.name = real->name;
    }
    own->real = real;
    pthread_mutex_unlock(&lock);
    return &own->set;
}

// ---- TILELIB_TRACE ----

static int environment_error;
static trace_file file = {.is_per_rank = true};

// Printing an event takes ten times as long as noting it, so they wait in a temporary file until
// the end.
static void spool_events(void *spool, const trace_event *events, size_t count) {
    static trace_event kept[256];
    const size_t room = sizeof kept / sizeof kept[0];
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        kept[taken] = events[i];
        taken += is_shown(&events[i]);
        if (taken == room || i + 1 == count) {
            fwrite(kept, sizeof kept[0], taken, spool);
            taken = 0;
        }
    }
    if (count > 0)
        return;
    rewind(spool);
    do {
        taken = fread(kept, sizeof kept[0], room, spool);
        write_trace(&file, kept, taken);
    } while (taken > 0);
    fclose(spool);
}

// The file is tried now, so that a bad path is an error and not a lost trace. The spool has no
// buffer, which the child of a fork would write again.
static void start_file(void) {
    const char *path = secure_getenv("TILELIB_TRACE");
    if (!path || !*path)
        return;
    FILE *trial = fopen(path, "ae");
    file.path = trial && fclose(trial) == 0 ? realpath(path, NULL) : NULL;
    file.origin_ns = clock_nanoseconds();
    FILE *spool = file.path ? tmpfile() : NULL;
    if (spool && setvbuf(spool, NULL, _IONBF, 0) == 0)
        trace_start(spool_events, spool);
    else
        environment_error = LIB_ERR_ENV_TRACE;
}

int trace_from_environment(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_file);
    return environment_error;
}
