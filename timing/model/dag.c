#include "model/dag.h"

#include <math.h>
#include <stdlib.h>

#include "driver/support.h"
#include "dynamic/hazards.h"
#include "kernels/matrix.h"
#include "kernels/select.h"
#include "record/recorder.h"
#include "static/routines.h"

enum { MOST_TILE_ROWS = 140 };

static void record_call(recorder *r, model_call call, matrix *a) {
    const kernel_set *set = NULL;
    if (select_kernels("auto", &set) != 0)
        die("no kernel can run here");
    if (call.n > MOST_TILE_ROWS * (call.tile_size ? call.tile_size : 240))
        die("the graph is too large: the limit is %d tiles a side", MOST_TILE_ROWS);
    recorder_start(r, set->tables[1],
                   (plan_request){call.workers, call.workers, call.tile_size, false, SIZE_MAX});
    r->kernels.emulation = NULL;
    r->kernels.small_order = 0;
    r->kernels.depth = call.tile_size ? call.tile_size : r->kernels.depth; // a tile at a time
    *a = recorded_matrix(r, call.n, call.n, false);
    const matrix column = recorded_matrix(r, call.n, 1, false);
    if (call.routine == MODEL_POTRF)
        static_potrf(&r->base, a);
    else if (call.routine == MODEL_GETRF)
        static_getrf(&r->base, a, (pivot_list){(int64_t *)(void *)column.data, call.n, 1, 0});
    else
        static_geqrf(&r->base, &(qr_problem){*a, column, cols_of_view(*a, whole(0))});
    if (r->graph.workers == 0)
        die("so small a call is one kernel, and has no graph");
}

// ---- Edges, by the dynamic scheduler's own inference ----

typedef struct {
    dag *graph;
    const task_graph *recorded;
    size_t *first_events; // of each worker, that belong to no node yet
    hazard_table hazards;
    task *tasks;
    use *uses;
    matrix a;
    int64_t tile_size;
} builder;

static void note_tile(const builder *b, node *n, region memory) {
    const size_t entry = (memory.start - (uintptr_t)b->a.data) / sizeof(double);
    const size_t order = (size_t)b->a.rows;
    const size_t size = (size_t)b->tile_size;
    if (size > 0 && entry < order * order && n->tile_count < MOST_TILES_OF_NODE)
        n->tiles[n->tile_count++] =
            entry % order / size + entry / order / size * ((order + size - 1) / size);
}

// A kernel notes its memory, and then its flops. One that has none is part of the next.
static void add_node(void *argument, int own, size_t position) {
    builder *b = argument;
    const event *events = b->recorded->timelines[own].events;
    if (events[position].kind != COMPUTE)
        return;
    task *t = &b->tasks[b->graph->count];
    node *n = &b->graph->nodes[b->graph->count++];
    *n = (node){events[position].kernel, own, .flops = events[position].flops};
    if (!hazards_have_room(&b->hazards, (int64_t)b->graph->count))
        die("the graph has too many edges");
    for (const event *e = events + b->first_events[own]; e < events + position; e++) {
        if (e->kind != READ_MEMORY && e->kind != WRITE_MEMORY)
            continue;
        *b->uses = (use){.task = t, .written = e->kind == WRITE_MEMORY ? e : NULL};
        hazards_add(&b->hazards, b->uses++, e->memory);
        note_tile(b, n, e->memory);
    }
    n->predecessors = t->awaited;
    b->first_events[own] = position + 1;
}

static void copy_edges(dag *g, const task *tasks) {
    size_t edges = 0;
    for (size_t i = 0; i < g->count; i++)
        edges += (size_t)g->nodes[i].predecessors;
    g->successors = allocate(edges, sizeof *g->successors);
    for (size_t i = 0, next = 0; i < g->count; i++) {
        for (const edge *e = tasks[i].successors; e; e = e->next)
            g->successors[next++] = (size_t)(e->successor - tasks);
        g->nodes[i + 1].first_edge = next;
    }
}

dag record_dag(model_call call, flop_times times) {
    enum { WINDOW = 1 << 21 }; // its pools are touched only as they fill
    recorder r;
    dag g = {0};
    builder b = {&g, &r.graph, .tile_size = call.tile_size};
    record_call(&r, call, &b.a);
    size_t events = 0;
    size_t kernels = 0;
    for (const timeline *t = r.graph.timelines; t < r.graph.timelines + r.graph.workers; t++)
        for (const event *e = t->events; e < t->events + t->count; e++, events++)
            kernels += e->kind == COMPUTE;
    const int window = (int)min64(WINDOW, 64 * (int64_t)events);
    arena memory = {NULL, 0};
    hazards_init(&b.hazards, window, &memory);
    memory = (arena){allocate(memory.used, 1), 0};
    hazards_init(&b.hazards, window, &memory);
    char *task_memory = allocate(kernels + 1, sizeof(task));
    use *uses = b.uses = allocate(events, sizeof *uses);
    b.tasks = (task *)(void *)(task_memory + -(uintptr_t)task_memory % _Alignof(task));
    b.first_events = allocate((size_t)r.graph.workers, sizeof *b.first_events);
    g.nodes = allocate(kernels + 1, sizeof *g.nodes);
    g.workers = r.graph.workers;
    g.tile_count = call.tile_size ? (size_t)pow((double)ceil_div(call.n, call.tile_size), 2) : 0;
    walk_graph(&r.graph, add_node, &b);
    copy_edges(&g, b.tasks);
    for (node *n = g.nodes + g.count; n-- > g.nodes;) {
        for (size_t e = n->first_edge; e < n[1].first_edge; e++)
            n->to_end = fmax(n->to_end, g.nodes[g.successors[e]].to_end);
        n->time = n->flops * times.of[n->kernel];
        n->to_end += n->time;
    }
    free(task_memory);
    free(uses);
    free(b.first_events);
    free(memory.memory);
    recorder_finish(&r);
    return g;
}

void dag_free(dag *g) {
    free(g->nodes);
    free(g->successors);
}

// ---- Bounds ----

typedef struct {
    double before_end;
    int starts; // 1, or -1 for the end of a node
} moment;

static int earliest_first(const void *a, const void *b) {
    const double x = ((const moment *)a)->before_end;
    const double y = ((const moment *)b)->before_end;
    return (x < y) - (x > y);
}

// After Beaumont, Langou, Quach and Shilova. Run as late as possible, a node starts `to_end` before
// the end. The work W(K) that lies more than K before it must do so in any schedule, so the
// makespan is at least K + W(K) / P. That is linear between the starts and ends of nodes.
makespan_bounds bounds_of(const dag *g, int workers) {
    moment *moments = allocate(2 * g->count, sizeof *moments);
    for (size_t i = 0; i < g->count; i++) {
        moments[2 * i] = (moment){g->nodes[i].to_end, 1};
        moments[2 * i + 1] = (moment){g->nodes[i].to_end - g->nodes[i].time, -1};
    }
    qsort(moments, 2 * g->count, sizeof *moments, earliest_first);
    makespan_bounds b = {0, moments[0].before_end, moments[0].before_end};
    int running = moments[0].starts;
    for (const moment *m = moments + 1; m < moments + 2 * g->count; running += m++->starts) {
        b.work += running * (m[-1].before_end - m->before_end) / workers;
        b.alap = fmax(b.alap, m->before_end + b.work);
    }
    free(moments);
    return b;
}
