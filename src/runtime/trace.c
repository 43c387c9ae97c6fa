#include "runtime/trace.h"

#include <pthread.h>
#include <stdlib.h>

enum { BUFFERED = 1024 };

// Its lock is contended only when the trace stops.
typedef struct lane lane;
struct lane {
    lane *next;
    pthread_mutex_t lock;
    bool is_taken; // by a thread that is alive
    int number;
    size_t count;
    trace_event events[BUFFERED];
};

atomic_bool trace_is_on;

// A lane's lock comes before the sink's, and after that of the list.
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER, sink_lock = PTHREAD_MUTEX_INITIALIZER;
static lane *lanes;
static pthread_key_t own_lane;
static bool has_key;
static trace_sink *sink;
static void *sink_argument;
static atomic_int own_rank;

static void empty_lane(lane *l) {
    pthread_mutex_lock(&sink_lock);
    if (sink && l->count > 0)
        sink(sink_argument, l->events, l->count);
    pthread_mutex_unlock(&sink_lock);
    l->count = 0;
}

static void leave_lane(void *l) {
    pthread_mutex_lock(&list_lock);
    ((lane *)l)->is_taken = false;
    pthread_mutex_unlock(&list_lock);
}

static lane *take_lane(void) {
    pthread_mutex_lock(&list_lock);
    lane **link = &lanes;
    int number = 0;
    for (; *link && (*link)->is_taken; number++)
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link)))
        pthread_mutex_init(&(*link)->lock, NULL);
    lane *l = *link && pthread_setspecific(own_lane, *link) == 0 ? *link : NULL;
    if (l) {
        l->is_taken = true;
        l->number = number;
    }
    pthread_mutex_unlock(&list_lock);
    return l;
}

void trace_add(trace_event event) {
    if (!trace_is_on)
        return;
    lane *l = pthread_getspecific(own_lane);
    if (!l && !(l = take_lane()))
        return;
    event.lane = event.lane == OWN_LANE ? l->number : event.lane;
    event.rank = own_rank;
    pthread_mutex_lock(&l->lock);
    l->events[l->count] = event;
    l->count += trace_is_on;
    if (l->count == BUFFERED)
        empty_lane(l);
    pthread_mutex_unlock(&l->lock);
}

void trace_set_rank(int rank) {
    own_rank = rank;
}

// The trace stays the parent's. The child takes no lock of it again.
static void forget_in_child(void) {
    trace_is_on = false;
}

bool trace_start(trace_sink *new_sink, void *argument) {
    pthread_mutex_lock(&list_lock);
    if (!has_key && pthread_key_create(&own_lane, leave_lane) == 0) {
        has_key = true;
        pthread_atfork(NULL, NULL, forget_in_child);
    }
    pthread_mutex_lock(&sink_lock);
    const bool starts = has_key && !sink;
    if (starts) {
        sink = new_sink;
        sink_argument = argument;
        trace_is_on = true;
    }
    pthread_mutex_unlock(&sink_lock);
    pthread_mutex_unlock(&list_lock);
    return starts;
}

void trace_stop(void) {
    if (!atomic_exchange(&trace_is_on, false))
        return;
    pthread_mutex_lock(&list_lock);
    for (lane *l = lanes; l; l = l->next) {
        pthread_mutex_lock(&l->lock);
        empty_lane(l);
        pthread_mutex_unlock(&l->lock);
    }
    pthread_mutex_lock(&sink_lock);
    sink(sink_argument, NULL, 0);
    sink = NULL;
    pthread_mutex_unlock(&sink_lock);
    pthread_mutex_unlock(&list_lock);
}

// No thread may call leave_lane after dlclose(). At exit(), others may still use their lanes.
__attribute__((destructor)) static void end_trace(void) {
    trace_stop();
    if (has_key)
        pthread_key_delete(own_lane);
}
