#include "driver/sweep.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/devices.h"
#include "driver/matrix_market.h"

typedef struct {
    request *request;
    case_runner *run_case;
    lib_context *ctx;
    test_case defaults;
    dense *files; // one for each --matrix
    uint64_t columns;
    int name_width;
    table table;
    double cases, done, failed;
} sweep;

usage usage_since(lib_context *ctx, usage earlier) {
    double flops[] = {(double)lib_context_emulated_flops(ctx),
                      (double)lib_context_device_flops(ctx)};
    const traffic sent = traffic_so_far();
    sum_over_ranks(flops, COUNT(flops));
    return (usage){flops[0] - earlier.emulated_flops,
                   flops[1] - earlier.device_flops,
                   {sent.bytes - earlier.traffic.bytes, sent.messages - earlier.traffic.messages}};
}

static dense read_file(const char *path) {
    FILE *file = fopen(path, "re");
    dense a;
    failure why;
    if (!file)
        die("%s: %s", path, strerror(errno));
    if (!read_matrix_market(file, &a, &why))
        die("%s: %s", path, why.text);
    fclose(file);
    return a;
}

static void require_symmetric(const routine *r, const char *path, const dense *a) {
    if (a->rows != a->cols)
        die("%s: %s needs a square matrix, and this is %" PRId64 " x %" PRId64, path, r->name,
            a->rows, a->cols);
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = j; i < a->rows; i++)
            if (get(a, i, j) != conj(get(a, j, i)))
                die("%s: %s needs a %s matrix, and entry (%" PRId64 ", %" PRId64
                    ") differs from its mirror image",
                    path, r->name, a->precision & COMPLEX ? "Hermitian" : "symmetric", i + 1,
                    j + 1);
}

static void require_precision(const routine *r, const char *path, const dense *a) {
    if (a->precision & COMPLEX && !(r->precision & COMPLEX))
        die("%s: the matrix is complex, and %s is a real routine", path, r->name);
    for (int64_t i = 0; i < a->ld * a->cols && r->precision & SINGLE; i++)
        if (fmax(fabs(creal(get(a, i, 0))), fabs(cimag(get(a, i, 0)))) > (double)FLT_MAX)
            die("%s: entry (%" PRId64 ", %" PRId64
                ") is too large for %s, which is in single precision",
                path, i % a->ld + 1, i / a->ld + 1, r->name);
}

static void take_sizes_from_file(const routine *r, test_case *c, const dense *file) {
    const operand_shapes shapes = shapes_of(r, c);
    const parameter_id *sides = shapes.of[A];
    require_precision(r, c->of[P_MATRIX].path, file);
    if (r->symmetric)
        require_symmetric(r, c->of[P_MATRIX].path, file);
    for (int side = 0; side < 2; side++) {
        if (c->of[sides[side]].given)
            die("--matrix sets --%s of %s: leave it out", parameters[sides[side]].name, r->name);
        c->of[sides[side]].number = (double)(side == 0 ? file->rows : file->cols);
    }
}

// For a distributed routine, --nb is the layout's tile.
static void configure(lib_context *ctx, const routine *r, const test_case *c) {
    int error = c->of[P_KERNEL].given ? lib_context_set_kernel(ctx, c->of[P_KERNEL].word) : 0;
    if (error != 0)
        die("--kernel %s: %s", c->of[P_KERNEL].word, lib_strerror(error));
    if (c->of[P_ACCURACY].given)
        lib_context_set_accuracy(ctx, c->of[P_ACCURACY].word);
    if (c->of[P_THREADS].given)
        lib_context_set_threads(ctx, (int)size_of(c, P_THREADS));
    if (c->of[P_DEVICE_CAP].given)
        lib_context_set_device_cap(ctx, (size_t)(c->of[P_DEVICE_CAP].number * (1 << 20)));
    lib_context_set_schedule(ctx, c->of[P_SCHED].word);
    lib_context_set_tile_size(ctx, r->distributed ? 0 : size_of(c, P_NB));
}

static int width_of(const sweep *s, parameter_id id) {
    const value_list *list = &s->request->lists[id];
    size_t width = parameters[id].type == REAL || (id >= P_M && id <= P_NRHS) ? 6
                   : id == P_KERNEL || id == P_GRID                           ? 8
                                                                              : 3;
    if (list->count == 0 && parameters[id].type == WORD && parameters[id].fallback)
        return (int)strlen(parameters[id].fallback);
    for (const value *v = list->values; v < list->values + list->count; v++) {
        size_t length = v->path ? strlen(v->path) : strlen(v->word);
        width = length > width ? length : width;
    }
    return (int)width;
}

static void start_row(sweep *s, const routine *r, const test_case *c, const grid *g) {
    table_text(&s->table, "routine", s->name_width, r->name);
    for (parameter_id id = 0; id < PARAMETERS; id++) {
        const char *name = parameters[id].name;
        const int width = width_of(s, id);
        const bool applies = parameters_of(r) & USES(id);
        if (!(s->columns & USES(id)))
            continue;
        if (id == P_KERNEL)
            table_text(&s->table, name, width, lib_context_kernel(s->ctx));
        else if (id == P_THREADS)
            table_number(&s->table, name, width, "%d", threads_per_rank(s->ctx));
        else if (id == P_GRID && g)
            table_text(&s->table, name, width, g->name);
        else if (id == P_NB && g)
            table_number(&s->table, name, width, "%" PRId64, g->tile);
        else if (parameters[id].type == WORD || parameters[id].type == PATH)
            table_text(&s->table, name, width,
                       !applies         ? ""
                       : id == P_MATRIX ? c->of[id].path
                                        : c->of[id].word);
        else if (applies)
            table_number(&s->table, name, width, parameters[id].type == WHOLE ? "%.0f" : "%g",
                         c->of[id].number);
        else
            table_number(&s->table, name, width, "%s", "");
    }
}

static void show_progress(const sweep *s, const routine *r, const test_case *c) {
    if (!isatty(STDERR_FILENO) || !is_first_rank())
        return;
    fputs("\r\033[K", stderr);
    if (r)
        fprintf(stderr, "[%.0f/%.0f] %s n=%" PRId64 " ...", s->done + 1, s->cases, r->name,
                size_of(c, P_N));
}

// Shares of the workers' time.
static void report_tasks(table *row, const task_settings *tasks) {
    static const char *const headings[] = {"scheduler", "reduction", "idle"};
    const lib_task_report r = tasks ? tasks->report : (lib_task_report){0};
    const double all = r.workers * r.seconds;
    const double seconds[] = {all - r.task_seconds - r.reduction_seconds - r.idle_seconds,
                              r.reduction_seconds, r.idle_seconds};
    table_number(row, "tasks", 8, "%" PRId64, r.tasks);
    for (size_t i = 0; i < COUNT(headings); i++)
        table_number(row, headings[i], 6, "%.4f", all > 0 ? seconds[i] / all : 0);
}

static void run_one(sweep *s, const routine *r, test_case c, const dense *file) {
    complete_sizes(&c);
    if (file)
        take_sizes_from_file(r, &c, file);
    limit_case(r, &c);
    configure(s->ctx, r, &c);
    show_progress(s, r, &c);

    problem original = problem_new(r, &c, file);
    start_row(s, r, &c, original.grid);
    outcome result = s->run_case(s->ctx, r, &original, (problem_source){&c, file}, &s->table);
    const usage used = result.usage;
    const double share = used.emulated_flops > 0 ? used.emulated_flops / flops_of(r, &original) : 0;
    if (s->columns & USES(P_DEVICE))
        table_number(&s->table, "on_device", 0, "%.2f",
                     used.device_flops > 0 ? used.device_flops / flops_of(r, &original) : 0);
    if (s->columns & USES(P_FUSION))
        report_tasks(&s->table, original.tasks);
    problem_free(&original);

    show_progress(s, NULL, NULL);
    if (r->distributed) {
        table_number(&s->table, "bytes_sent", 11, "%.0f", used.traffic.bytes);
        table_number(&s->table, "messages_sent", 0, "%.0f", used.traffic.messages);
    }
    table_number(&s->table, "emulated", 0, "%.2f", share);
    table_number(&s->table, "moduli", 0, "%d", share > 0 ? lib_context_moduli(s->ctx) : 0);
    table_number(&s->table, "residual", 0, "%.2e", result.verdict.residual);
    table_text(&s->table, "status", 0, result.verdict.fault ? "FAILED" : "ok");
    table_end_row(&s->table);
    if (result.verdict.fault && is_first_rank())
        fprintf(stderr, "%s: info = %d: %s\n", r->name, result.info, result.verdict.fault);
    s->done++;
    s->failed += result.verdict.fault != NULL;
}

static size_t choices(const sweep *s, const routine *r, int id) {
    return parameters_of(r) & USES(id) ? s->request->lists[id].count : 0;
}

// Counts through the lists like an odometer.
static void run_routine(sweep *s, const routine *r) {
    size_t position[PARAMETERS] = {0};
    for (int turning = 0; turning >= 0;) {
        test_case c = s->defaults;
        for (int id = 0; id < PARAMETERS; id++)
            if (choices(s, r, id) > 0)
                c.of[id] = s->request->lists[id].values[position[id]];
        run_one(s, r, c, c.of[P_MATRIX].given ? &s->files[position[P_MATRIX]] : NULL);
        for (turning = PARAMETERS - 1;
             turning >= 0 && ++position[turning] >= choices(s, r, turning); turning--)
            position[turning] = 0;
    }
}

// Counts the cases, and shows the parameters that were given or say which call it is.
static void survey(sweep *s) {
    const request *q = s->request;
    s->columns = USES(P_N) | USES(P_KERNEL) | USES(P_THREADS);
    if (q->routines[0]->distributed)
        s->columns |= USES(P_LAYOUT) | USES(P_GRID) | USES(P_NB);
    for (size_t i = 0; i < q->routine_count; i++) {
        double cases = 1;
        s->name_width = (int)fmax(s->name_width, (double)strlen(q->routines[i]->name));
        s->columns |= q->routines[i]->parameters & ~(USES(P_ALPHA) | USES(P_BETA));
        for (int id = 0; id < PARAMETERS; id++)
            if (choices(s, q->routines[i], id) > 0) {
                cases *= (double)q->lists[id].count;
                s->columns |= USES(id);
            }
        s->cases += cases;
    }
}

int run_sweep(request *q, case_runner *run_case) {
    sweep s = {q, run_case, .defaults = default_case(), .table = {.csv = q->csv}};
    const value_list *paths = &q->lists[P_MATRIX];
    const value_list *devices = &q->lists[P_DEVICE];
    int error = devices->count > 0 ? open_devices(devices->values[0].word, &s.ctx)
                                   : lib_context_create(&s.ctx);
    if (error != 0)
        die("%s", lib_strerror(error));
    if (q->routines[0]->distributed)
        start_ranks(s.ctx);
    s.table.out = is_first_rank() ? stdout : NULL;
    s.files = allocate(paths->count, sizeof *s.files);
    for (size_t i = 0; i < paths->count; i++)
        s.files[i] = read_file(paths->values[i].path);

    survey(&s);
    for (size_t i = 0; i < q->routine_count; i++)
        run_routine(&s, q->routines[i]);
    if (!q->csv && is_first_rank())
        printf("%.0f of %.0f cases ok\n", s.done - s.failed, s.done);

    for (size_t i = 0; i < paths->count; i++)
        dense_free(&s.files[i]);
    free(s.files);
    request_free(q);
    stop_ranks();
    lib_context_destroy(s.ctx);
    return s.failed > 0 ? EXIT_CHECK_FAILED : EXIT_SUCCESS;
}
