#include "model/policies.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/support.h"

const char *const policy_names[POLICIES] = {"static", "eager", "prio", "dmda", "dmdas", "dmdasd"};

#define NEVER ((double)INFINITY)

// Nodes, in the order that they came.
typedef struct {
    const node **items;
    size_t count, added;
} queue;

typedef struct {
    queue ready;
    const node *running, *next; // the second is by the static order
    double free_at;
} worker_state;

typedef struct {
    const dag *graph;
    policy rule;
    int count;
    worker_state *workers;
    queue shared;
    int *awaited;
    double *arrivals; // of each tile at each worker
    double now, bus_free_at, transfer_time;
} simulation;

// When the node's tiles would be at that worker. Unless `only_asks`, they are sent.
static double fetch_tiles(simulation *s, const node *n, int w, bool only_asks) {
    double bus = fmax(s->bus_free_at, s->now);
    double last = s->now;
    for (int i = 0; i < n->tile_count; i++) {
        double *arrival = &s->arrivals[n->tiles[i] * (size_t)s->count + (size_t)w];
        if (i > 0 && n->tiles[i] == n->tiles[i - 1])
            continue;
        const double time = *arrival < NEVER ? *arrival : (bus += s->transfer_time);
        *arrival = only_asks ? *arrival : time;
        last = fmax(last, time);
    }
    s->bus_free_at = only_asks ? s->bus_free_at : bus;
    return last;
}

static int earliest_finisher(simulation *s, const node *n) {
    int best = 0;
    double earliest = NEVER;
    for (int w = 0; w < s->count; w++) {
        const queue *ahead = &s->workers[w].ready;
        double start = fmax(s->now, s->workers[w].free_at);
        for (size_t i = 0; i < ahead->count; i++)
            start += s->rule != DMDASD || ahead->items[i]->to_end >= n->to_end
                         ? ahead->items[i]->time
                         : 0;
        start += fetch_tiles(s, n, w, true) - s->now;
        best = start < earliest ? w : best;
        earliest = fmin(start, earliest);
    }
    return best;
}

static void make_ready(simulation *s, const node *n) {
    queue *q = &s->shared;
    if (s->rule == STATIC || s->rule >= DMDA) {
        const int w = s->rule == STATIC ? n->worker : earliest_finisher(s, n);
        fetch_tiles(s, n, w, false);
        q = &s->workers[w].ready;
    }
    if (s->rule == STATIC)
        return;
    if (q->count == q->added)
        q->items = room_for_one_more(q->items, q->added++, sizeof(const node *));
    q->items[q->count++] = n;
}

static const node *take_node(simulation *s, int w) {
    const node *end = s->graph->nodes + s->graph->count;
    worker_state *own = &s->workers[w];
    if (s->rule == STATIC) {
        while (own->next < end && own->next->worker != w)
            own->next++;
        return own->next < end && s->awaited[own->next - s->graph->nodes] == 0 ? own->next++ : NULL;
    }
    queue *q = s->rule >= DMDA ? &own->ready : &s->shared;
    size_t best = 0;
    if (q->count == 0)
        return NULL;
    for (size_t i = 1; i < q->count && s->rule != EAGER && s->rule != DMDA; i++)
        best = q->items[i]->to_end > q->items[best]->to_end ? i : best;
    const node *n = q->items[best];
    memmove(q->items + best, q->items + best + 1, (--q->count - best) * sizeof(const node *));
    return n;
}

// What it wrote is now on this worker alone.
static void finish(simulation *s, int w) {
    const node *n = s->workers[w].running;
    s->now = s->workers[w].free_at;
    s->workers[w].running = NULL;
    for (int other = 0; other < s->count && n->tile_count > 0; other++)
        s->arrivals[n->tiles[n->tile_count - 1] * (size_t)s->count + (size_t)other] =
            other == w ? s->now : NEVER;
    for (size_t e = n[1].first_edge; e-- > n->first_edge;)
        if (--s->awaited[s->graph->successors[e]] == 0)
            make_ready(s, &s->graph->nodes[s->graph->successors[e]]);
}

// Gives idle workers their nodes. Returns the worker that finishes next, or -1.
static int start_nodes(simulation *s) {
    int first = -1;
    for (int w = 0; w < s->count; w++) {
        worker_state *own = &s->workers[w];
        if (!own->running && (own->running = take_node(s, w)))
            own->free_at = fetch_tiles(s, own->running, w, false) + own->running->time;
        if (own->running && (first < 0 || own->free_at < s->workers[first].free_at))
            first = w;
    }
    return first;
}

double makespan_of(const dag *g, int workers, policy rule, double transfer_time) {
    simulation s = {g,
                    rule,
                    workers,
                    allocate((size_t)workers, sizeof *s.workers),
                    .awaited = allocate(g->count, sizeof *s.awaited),
                    allocate(g->tile_count * (size_t)workers, sizeof *s.arrivals),
                    .transfer_time = transfer_time};
    for (size_t i = 0; i < g->tile_count * (size_t)workers; i++)
        s.arrivals[i] = NEVER;
    for (int w = 0; w < workers; w++)
        s.workers[w].next = g->nodes;
    for (size_t i = 0; i < g->count; i++)
        if ((s.awaited[i] = g->nodes[i].predecessors) == 0)
            make_ready(&s, &g->nodes[i]);
    for (int w = start_nodes(&s); w >= 0; w = start_nodes(&s))
        finish(&s, w);
    for (int w = 0; w < workers; w++)
        free(s.workers[w].ready.items);
    free(s.workers);
    free(s.shared.items);
    free(s.awaited);
    free(s.arrivals);
    return s.now;
}
