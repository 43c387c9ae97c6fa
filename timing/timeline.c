#include "timeline.h"

#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "driver/distributed.h"

static void collect(void *timeline, const trace_event *events, size_t count) {
    run_timeline *t = timeline;
    for (size_t i = 0; i < count; i++) {
        t->events = room_for_one_more(t->events, t->count, sizeof *events);
        t->events[t->count++] = events[i];
    }
}

void timeline_begin(run_timeline *t) {
    *t = (run_timeline){0};
    if (!trace_start(collect, t))
        die("--trace, --gantt and --efficiency cannot share the process with TILELIB_TRACE");
    max_over_ranks(0);
    t->start_ns = clock_nanoseconds();
}

static int by_end(const void *a, const void *b) {
    const int64_t x = ((const trace_event *)a)->end_ns;
    const int64_t y = ((const trace_event *)b)->end_ns;
    return (x > y) - (x < y);
}

// Ranks on one machine share a clock. Others are taken to have left the barrier together.
void timeline_end(run_timeline *t) {
    const int64_t end_ns = clock_nanoseconds();
    trace_stop();
    const int64_t first_ns = (int64_t)-max_over_ranks(-(double)t->start_ns);
    const bool shares_clock = max_over_ranks((double)(t->start_ns - first_ns)) < 2e7;
    const int64_t origin_ns = shares_clock ? first_ns : t->start_ns;
    t->duration_ns = (int64_t)max_over_ranks((double)(end_ns - origin_ns));
    for (trace_event *e = t->events; t->count > 0 && e < t->events + t->count; e++) {
        e->start_ns -= origin_ns;
        e->end_ns -= origin_ns;
    }
    t->events = gather_on_first_rank(t->events, &t->count, sizeof *t->events);
    if (t->count > 0)
        qsort(t->events, t->count, sizeof *t->events, by_end);
}

size_t lane_index(lane_list *lanes, const trace_event *e) {
    const int64_t id = (int64_t)e->rank << 32U | e->lane;
    size_t i = 0;
    while (i < lanes->count && lanes->ids[i] != id)
        i++;
    if (i == lanes->count) {
        lanes->ids = room_for_one_more(lanes->ids, lanes->count, sizeof id);
        lanes->ids[lanes->count++] = id;
    }
    return i;
}

// ---- The run again, with free communication ----

typedef struct {
    uint64_t key;
    int rank;
    double time;
} posted_key;

static int by_key(const void *a, const void *b) {
    const posted_key *x = a;
    const posted_key *y = b;
    return x->key != y->key ? (x->key > y->key) - (x->key < y->key) : x->rank - y->rank;
}

static double *time_of(void **keys, uint64_t key, int rank) {
    posted_key *entry = allocate(1, sizeof *entry);
    *entry = (posted_key){key, key & KEY_OF_ALL_RANKS ? 0 : rank, 0};
    posted_key **found = tsearch(entry, keys, by_key);
    if (!found)
        die("out of memory");
    if (*found != entry)
        free(entry);
    return &(*found)->time;
}

// Kernels keep their times, and all else takes none. A message passes its time on, and keeps none.
efficiency efficiency_of(const run_timeline *t) {
    lane_list lanes = {0};
    void *keys = NULL;
    double *useful = allocate(t->count + 1, sizeof *useful);
    double *clocks = allocate(t->count + 1, sizeof *clocks);
    double ideal = 0;
    for (const trace_event *e = t->events; t->count > 0 && e < t->events + t->count; e++) {
        if (e->lane >= STREAM_LANES)
            continue;
        const size_t lane = e->lane == MESSAGE_LANE ? t->count : lane_index(&lanes, e);
        const double duration = e->kind == TRACE_KERNEL ? (double)(e->end_ns - e->start_ns) : 0;
        useful[lane] += duration;
        clocks[lane] = fmax(lane < t->count ? clocks[lane] + duration : 0,
                            e->follows ? *time_of(&keys, e->follows, e->rank) : 0);
        if (e->posts) {
            double *posted = time_of(&keys, e->posts, e->rank);
            *posted = fmax(*posted, clocks[lane]);
        }
        ideal = fmax(ideal, clocks[lane]);
    }
    double all = 0;
    double most = 0;
    for (size_t lane = 0; lane < lanes.count; lane++) {
        all += useful[lane];
        most = fmax(most, useful[lane]);
    }
    const double mean = all / fmax((double)lanes.count, 1);
    tdestroy(keys, free);
    free(lanes.ids);
    free(useful);
    free(clocks);
    return most > 0 ? (efficiency){mean / most, most / ideal, ideal / (double)t->duration_ns}
                    : (efficiency){0};
}

void write_json(const run_timeline *t, const char *path) {
    trace_file file = {.path = path};
    if (t->count > 0)
        write_trace(&file, t->events, t->count);
    write_trace(&file, NULL, 0);
    if (file.has_failed)
        die("--trace %s: %s", path, strerror(errno));
}
