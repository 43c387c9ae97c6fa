#include "record/graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/support.h"

task_graph graph_new(int workers, int64_t flags) {
    return (task_graph){.workers = workers,
                        .flags = flags,
                        .timelines = allocate((size_t)workers, sizeof(timeline))};
}

void graph_add(task_graph *g, int worker, event e) {
    timeline *t = &g->timelines[worker];
    t->events = room_for_one_more(t->events, t->count, sizeof e);
    t->events[t->count++] = e;
}

void graph_free(task_graph *g) {
    for (int w = 0; w < g->workers; w++)
        free(g->timelines[w].events);
    free(g->timelines);
    g->timelines = NULL;
}

static bool can_happen(const task_graph *g, const event *e, const int64_t *posts) {
    return (e->kind != AWAIT && e->kind != POST) ||
           (e->flag >= 0 && e->flag < g->flags && (e->kind == POST || posts[e->flag] >= e->posts));
}

bool walk_graph(const task_graph *g, void (*visit)(void *argument, int worker, size_t position),
                void *argument) {
    int64_t *posts = allocate((size_t)g->flags, sizeof *posts);
    size_t *positions = allocate((size_t)g->workers, sizeof *positions);
    bool has_ended = false;
    for (bool moved = true; moved;) {
        moved = false;
        has_ended = true;
        for (int w = 0; w < g->workers; w++) {
            const timeline *t = &g->timelines[w];
            for (; positions[w] < t->count && can_happen(g, &t->events[positions[w]], posts);
                 positions[w]++) {
                if (t->events[positions[w]].kind == POST)
                    posts[t->events[positions[w]].flag]++;
                visit(argument, w, positions[w]);
                moved = true;
            }
            has_ended = has_ended && positions[w] == t->count;
        }
    }
    free(posts);
    free(positions);
    return has_ended;
}

// What a worker knows at some point: clock[w] events of worker w have happened before it.
typedef struct {
    const size_t *clock;
    double time;
    int worker;
    size_t position;
} moment;

typedef struct {
    moment *posts;
    size_t count;
} flag_history;

typedef struct {
    moment when;
    const event *event;
    size_t next_write; // in the order of addresses
} memory_access;

typedef struct {
    const task_graph *graph;
    moment *workers;
    flag_history *flags;
    memory_access *accesses;
    size_t **clocks; // all that were made
    size_t access_count, clock_count;
    graph_report report;
} simulation;

static bool happened_before(moment a, moment b) {
    return a.worker == b.worker ? a.position < b.position : a.position < b.clock[a.worker];
}

static size_t *new_clock(simulation *s) {
    s->clocks = room_for_one_more(s->clocks, s->clock_count, sizeof *s->clocks);
    return s->clocks[s->clock_count++] = allocate((size_t)s->graph->workers, sizeof(size_t));
}

static void learn_from(simulation *s, moment *now, moment post) {
    now->time = fmax(now->time, post.time);
    if (happened_before(post, *now))
        return;
    size_t *joined = new_clock(s);
    for (int w = 0; w < s->graph->workers; w++)
        joined[w] = now->clock[w] > post.clock[w] ? now->clock[w] : post.clock[w];
    joined[post.worker] = post.position + 1;
    now->clock = joined;
}

static void take_event(void *argument, int worker, size_t position) {
    simulation *s = argument;
    moment *now = &s->workers[worker];
    const event *e = &s->graph->timelines[worker].events[position];
    now->position = position;
    if (e->kind == AWAIT) {
        if (e->posts > 0)
            learn_from(s, now, s->flags[e->flag].posts[e->posts - 1]);
    } else if (e->kind == POST) {
        flag_history *f = &s->flags[e->flag];
        if (f->count > 0 && !happened_before(f->posts[f->count - 1], *now))
            s->report.fault = UNORDERED_POSTS;
        f->posts = room_for_one_more(f->posts, f->count, sizeof *now);
        f->posts[f->count++] = *now;
    } else if (e->kind == COMPUTE) {
        now->time += e->flops;
        s->report.work += e->flops;
    } else {
        s->accesses = room_for_one_more(s->accesses, s->access_count, sizeof(memory_access));
        s->accesses[s->access_count++] = (memory_access){*now, e, 0};
    }
}

static int by_address(const void *a, const void *b) {
    const uintptr_t x = ((const memory_access *)a)->event->memory.start;
    const uintptr_t y = ((const memory_access *)b)->event->memory.start;
    return (x > y) - (x < y);
}

static bool races(const memory_access *a, const memory_access *b) {
    return !happened_before(a->when, b->when) && !happened_before(b->when, a->when) &&
           regions_overlap(a->event->memory, b->event->memory);
}

static bool has_race(memory_access *accesses, size_t count) {
    if (count == 0)
        return false;
    qsort(accesses, count, sizeof *accesses, by_address);
    for (size_t i = count, next = count; i-- > 0;) {
        accesses[i].next_write = next;
        next = accesses[i].event->kind == WRITE_MEMORY ? i : next;
    }
    for (size_t i = 0; i < count; i++) {
        const memory_access *a = &accesses[i];
        const bool writes = a->event->kind == WRITE_MEMORY;
        const uintptr_t end = region_end(a->event->memory);
        for (size_t j = writes ? i + 1 : a->next_write;
             j < count && accesses[j].event->memory.start < end;
             j = writes ? j + 1 : accesses[j].next_write)
            if (races(a, &accesses[j]))
                return true;
    }
    return false;
}

static bool computes(const timeline *t) {
    for (size_t i = 0; i < t->count; i++)
        if (t->events[i].kind == COMPUTE)
            return true;
    return false;
}

graph_report check_graph(const task_graph *g) {
    simulation s = {.graph = g,
                    .workers = allocate((size_t)g->workers, sizeof(moment)),
                    .flags = allocate((size_t)g->flags, sizeof(flag_history))};
    for (int w = 0; w < g->workers; w++)
        s.workers[w] = (moment){.clock = new_clock(&s), .worker = w};
    if (!walk_graph(g, take_event, &s))
        s.report.fault = DEADLOCK;

    for (int w = 0; w < g->workers; w++) {
        s.report.makespan = fmax(s.report.makespan, s.workers[w].time);
        s.report.busy_workers += computes(&g->timelines[w]);
    }
    if (s.report.fault == SOUND && has_race(s.accesses, s.access_count))
        s.report.fault = RACE;

    for (int64_t f = 0; f < g->flags; f++)
        free(s.flags[f].posts);
    while (s.clock_count > 0)
        free(s.clocks[--s.clock_count]);
    free(s.clocks);
    free(s.accesses);
    free(s.flags);
    free(s.workers);
    return s.report;
}
