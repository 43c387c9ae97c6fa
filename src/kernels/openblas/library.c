#include "kernels/openblas/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// How a build of OpenBLAS is told its thread count: a global for pthreads, a setting of the
// calling thread for OpenMP.
typedef struct {
    int (*get)(void);
    void (*set)(int);
    bool per_thread;
} thread_control;

static void *handle;
static openblas_routines routines[4];
static thread_control threads;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int inside, limit;
    bool forking;
    int saved_threads;
} gate = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static _Thread_local int own_saved_threads;

static bool find(void *function, const char *name) {
    void *symbol = dlsym(handle, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool find_typed(openblas_routine **routine, const char *prefix, char letter,
                       const char *rest) {
    char name[32];
    snprintf(name, sizeof name, "%s%c%s", prefix, letter, rest);
    return find(routine, name);
}

static bool find_routines(void) {
    bool found = true;
    for (int precision = 0; precision < 4 && found; precision++) {
        openblas_routines *r = &routines[precision];
        const char letter = "sdcz"[precision];
        found = find_typed(&r->gemm, "cblas_", letter, "gemm") &&
                find_typed(&r->gemv, "cblas_", letter, "gemv") &&
                find_typed(&r->syrk, "cblas_", letter, "syrk") &&
                find_typed(&r->herk, "cblas_", letter, precision < 2 ? "syrk" : "herk") &&
                find_typed(&r->trsm, "cblas_", letter, "trsm") &&
                find_typed(&r->trsv, "cblas_", letter, "trsv") &&
                find_typed(&r->trmm, "cblas_", letter, "trmm") &&
                find_typed(&r->potrf, "", letter, "potrf_") &&
                find_typed(&r->trtri, "", letter, "trtri_") &&
                find_typed(&r->lauum, "", letter, "lauum_");
    }
    return found;
}

// A serial build may have no locks. A threaded one has buffers for twice MAX_THREADS callers, and
// its own threads may hold half of them.
static int callers_allowed(int parallel, const char *config) {
    static const char key[] = "MAX_THREADS=";
    const char *limit = strstr(config, key);
    if (parallel == OPENBLAS_SEQUENTIAL || !limit)
        return 1;
    return (int)strtol(limit + strlen(key), NULL, 10);
}

// A child must not inherit a lock of OpenBLAS that one of our calls holds.
static void drain_before_fork(void) {
    pthread_mutex_lock(&gate.lock);
    gate.forking = true;
    while (gate.inside > 0)
        pthread_cond_wait(&gate.changed, &gate.lock);
}

static void reopen_in_parent(void) {
    gate.forking = false;
    pthread_cond_broadcast(&gate.changed);
    pthread_mutex_unlock(&gate.lock);
}

static void reopen_in_child(void) {
    pthread_cond_init(&gate.changed, NULL);
    reopen_in_parent();
}

static void load_once(void) {
    int (*get_parallel)(void) = NULL;
    char *(*get_config)(void) = NULL;
    handle = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!handle || !find(&get_parallel, "openblas_get_parallel"))
        return;
    threads.per_thread = get_parallel() == OPENBLAS_OPENMP;
    if (find(&get_config, "openblas_get_config") && !strstr(get_config(), "USE64BITINT") &&
        find(&threads.get,
             threads.per_thread ? "omp_get_max_threads" : "openblas_get_num_threads") &&
        find(&threads.set,
             threads.per_thread ? "omp_set_num_threads" : "openblas_set_num_threads") &&
        find_routines() &&
        pthread_atfork(drain_before_fork, reopen_in_parent, reopen_in_child) == 0)
        gate.limit = callers_allowed(get_parallel(), get_config());
}

bool openblas_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return gate.limit > 0;
}

const openblas_routines *openblas_enter(int precision) {
    pthread_mutex_lock(&gate.lock);
    while (gate.forking || gate.inside == gate.limit)
        pthread_cond_wait(&gate.changed, &gate.lock);
    if (gate.inside++ == 0 || threads.per_thread) {
        *(threads.per_thread ? &own_saved_threads : &gate.saved_threads) = threads.get();
        threads.set(1);
    }
    pthread_mutex_unlock(&gate.lock);
    return &routines[precision];
}

void openblas_leave(void) {
    pthread_mutex_lock(&gate.lock);
    if (--gate.inside == 0 || threads.per_thread)
        threads.set(threads.per_thread ? own_saved_threads : gate.saved_threads);
    if (gate.forking)
        pthread_cond_broadcast(&gate.changed);
    else
        pthread_cond_signal(&gate.changed);
    pthread_mutex_unlock(&gate.lock);
}

// OpenBLAS joins its threads when its last user closes it. At exit a call may still be running.
__attribute__((destructor)) static void unload(void) {
    pthread_mutex_lock(&gate.lock);
    if (handle && gate.inside == 0) {
        gate.limit = 0;
        dlclose(handle);
    }
    pthread_mutex_unlock(&gate.lock);
}
