// The model driver: bounds, simulated schedules, and plans across ranks.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/table.h"
#include "model/layouts.h"
#include "model/measure.h"
#include "model/options.h"
#include "model/plot.h"
#include "model/policies.h"

typedef struct {
    model_request request;
    double of[WEIGHTS]; // this combination; NaN where an option has no value
    option_id plotted;
    table table;
    plot plot;
} model_run;

static void put_number(model_run *run, const char *heading, double x) {
    table_number(&run->table, heading, 10, "%.10g", x);
}

static void put_time(model_run *run, const char *heading, double time) {
    put_number(run, heading, time);
    add_point(&run->plot, heading, run->of[run->plotted], time);
}

static void start_row(model_run *run) {
    table_text(&run->table, "routine", 0, run->request.routine);
    for (option_id id = 0; id < WEIGHTS; id++)
        if (run->request.options[id].values.count > 0 && id != WORDS)
            table_number(&run->table, run->request.options[id].spec.name, 5, "%.10g", run->of[id]);
}

// ---- On one machine ----

static model_call call_of(const model_run *run) {
    const char *name = run->request.routine;
    const int64_t size = isnan(run->of[TILES]) ? 0 : (int64_t)run->of[NB];
    return (model_call){strcmp(name, "getrf") == 0   ? MODEL_GETRF
                        : strcmp(name, "geqrf") == 0 ? MODEL_GEQRF
                                                     : MODEL_POTRF,
                        size ? size * (int64_t)run->of[TILES] : (int64_t)run->of[ORDER], size,
                        (int)run->of[WORKERS]};
}

// Rows that differ only in their workers share one measurement.
static flop_times times_for(const model_run *run, model_call call) {
    static model_call last;
    static flop_times measured;
    const value *given = run->request.options[WEIGHTS].values.values;
    if (given)
        return times_of_weights(
            (double[]){given[0].number, given[1].number, given[2].number, given[3].number},
            (int64_t)run->of[NB]);
    if (last.n != call.n || last.tile_size != call.tile_size)
        measured = measure_times(call);
    last = call;
    return measured;
}

// The leading terms. Cholesky's is that of Beaumont, Eyraud-Dubois, Langou and Verite, and LU's
// that of Kwasniewski and others. A worker that does 1/P of the work may start with S words, and a
// message holds at most S.
static void put_traffic(model_run *run, model_call call) {
    const double memory = run->of[WORDS];
    const double words =
        pow((double)call.n, 3) / (3 * sqrt(memory)) * (call.routine == MODEL_POTRF ? sqrt(0.5) : 2);
    if (call.routine == MODEL_GEQRF)
        die("--words: the bounds on traffic are for potrf and getrf");
    put_number(run, "memory", memory);
    put_number(run, "words", words);
    put_number(run, "words_a_worker", fmax(words / call.workers - memory, 0));
    put_number(run, "messages_a_worker", fmax(words / call.workers / memory - 1, 0));
}

static void print_bounds(model_run *run) {
    const model_call call = call_of(run);
    dag g = record_dag(call, times_for(run, call));
    const makespan_bounds b = bounds_of(&g, call.workers);
    start_row(run);
    put_time(run, "work", b.work);
    put_time(run, "critical_path", b.critical_path);
    put_time(run, "alap", b.alap);
    if (!isnan(run->of[WORDS]))
        put_traffic(run, call);
    table_end_row(&run->table);
    dag_free(&g);
}

static void print_schedules(model_run *run) {
    const model_call call = call_of(run);
    const double transfer_ms =
        isnan(run->of[BANDWIDTH]) ? 0 : 8e-6 * pow(run->of[NB], 2) / run->of[BANDWIDTH];
    dag g = record_dag(call, times_for(run, call));
    const makespan_bounds b = bounds_of(&g, call.workers);
    double own = 0;
    start_row(run);
    put_time(run, "bound", b.alap);
    for (policy rule = 0; rule < POLICIES; rule++) {
        const double makespan = makespan_of(&g, call.workers, rule, transfer_ms);
        own = rule == STATIC ? makespan : own;
        put_time(run, policy_names[rule], makespan);
    }
    table_number(&run->table, "static_busy", 0, "%.3f", own > 0 ? b.work / own : 0);
    table_end_row(&run->table);
    dag_free(&g);
}

// ---- Across ranks ----

static void print_plan(model_run *run) {
    const int64_t n = (int64_t)run->of[ORDER];
    const layout_request wanted = {
        (int)run->of[RANKS],
        n,
        n,
        sizeof(double),
        strcmp(run->request.routine, "potrf") == 0,
        .cap = isnan(run->of[MEMORY]) ? SIZE_MAX : (size_t)(run->of[MEMORY] * (1 << 20))};
    const machine m = {isnan(run->of[GFLOPS])
                           ? 1e3 / times_for(run, (model_call){MODEL_POTRF, 2000, 0, 1}).of[UPDATES]
                           : 1e9 * run->of[GFLOPS],
                       1e9 * (isnan(run->of[BANDWIDTH]) ? 10 : run->of[BANDWIDTH]),
                       1e-6 * run->of[LATENCY], run->request.options[SHARED].is_on};
    layout_estimate estimates[MOST_ESTIMATES];
    const size_t count = estimate_layouts(wanted, m, estimates);
    for (const layout_estimate *e = estimates; e < estimates + count; e++) {
        const char *kind = e->pattern.symmetric ? "sbc" : e->pattern.c > 1 ? "2.5d" : "2d";
        char name[40];
        start_row(run);
        table_text(&run->table, "layout", 0, kind);
        name_pattern(name, sizeof name, e->pattern);
        table_text(&run->table, "grid", 9, name);
        table_number(&run->table, "used", 0, "%d", ranks_in(e->pattern));
        table_text(&run->table, "auto", 0, e->is_auto ? "yes" : "no");
        table_number(&run->table, "seconds", 9, "%.4g", e->seconds);
        table_number(&run->table, "estimate", 9, "%.4g",
                     fmax(e->load_seconds, e->transfer_seconds));
        table_number(&run->table, "load", 9, "%.4g", e->load_seconds);
        table_number(&run->table, "chain", 9, "%.4g", e->chain_seconds);
        table_number(&run->table, "transfer", 9, "%.4g", e->transfer_seconds);
        table_number(&run->table, "bytes_sent", 13, "%.0f", e->bytes_sent);
        table_number(&run->table, "mib_a_rank", 0, "%.0f", e->memory_bytes / (1 << 20));
        table_end_row(&run->table);
        snprintf(name, sizeof name, e->pattern.c > 1 ? "%s, %d layers" : "%s", kind, e->pattern.c);
        add_point(&run->plot, name, run->of[run->plotted], e->seconds);
    }
}

static void run_combinations(model_run *run, option_id id) {
    static void (*const commands[])(model_run *) = {print_bounds, print_schedules, print_plan};
    if (id == WEIGHTS) {
        commands[run->request.command](run);
        return;
    }
    const driver_option *o = &run->request.options[id];
    for (size_t i = 0; i == 0 || i < o->values.count; i++) {
        run->of[id] = o->values.count > 0 ? o->values.values[i].number
                      : o->spec.fallback  ? strtod(o->spec.fallback, NULL)
                                          : (double)NAN;
        run_combinations(run, id + 1);
    }
}

int main(int argc, char **argv) {
    model_run run = {.request = read_model_request(argc, argv)};
    const driver_option *options = run.request.options;
    run.table = (table){stdout, .csv = options[CSV].is_on};
    run.plotted = options[ORDER].values.count > 0 ? ORDER : TILES;
    for (option_id id = 0; id < WEIGHTS; id++)
        run.plotted = options[id].values.count > 1 ? id : run.plotted;
    run.plot = (plot){"Predicted by tilelib-model", options[run.plotted].spec.name,
                      .y_label = run.request.command == PLAN ? "seconds" : "ms"};
    run_combinations(&run, 0);
    if (options[SVG].values.count > 0)
        write_plot(&run.plot, options[SVG].values.values[0].path);
    free(run.plot.points);
    return EXIT_SUCCESS;
}
