#include "stress/injection.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver/support.h"
#include "runtime/flag.h"

// The rest of a call runs at full speed, so that one with many steps still ends soon.
enum { MOST_PAUSES = 100, SOILED_BYTES = 2 << 20 };

static _Atomic long requests, first_refused, last_refused, refusals, held, posts;
static _Atomic long pause_seed, pause_odds, pauses, chances;

// All are relaxed: an order among the threads here would hide the library's races from TSan.
static long add(_Atomic long *counter, long amount) {
    return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed) + amount;
}

static long value_of(_Atomic long *counter) {
    return atomic_load_explicit(counter, memory_order_relaxed);
}

static void set(_Atomic long *counter, long value) {
    atomic_store_explicit(counter, value, memory_order_relaxed);
}

void refuse_requests(int first, int last) {
    set(&requests, 0);
    set(&refusals, 0);
    set(&first_refused, first);
    set(&last_refused, last);
}

int requests_made(void) {
    return (int)value_of(&requests);
}

int memory_refusals(void) {
    return (int)value_of(&refusals);
}

long resources_held(void) {
    return value_of(&held);
}

long flags_posted(void) {
    return value_of(&posts);
}

void disturb(uint64_t seed, int odds) {
    set(&pause_seed, (long)seed);
    set(&pause_odds, odds);
    set(&pauses, 0);
    set(&chances, 0);
}

static bool is_refused(void) {
    const long request = add(&requests, 1);
    return request >= value_of(&first_refused) && request <= value_of(&last_refused);
}

static bool is_memory_refused(void) {
    const bool refused = is_refused();
    add(&refusals, refused);
    return refused;
}

static void *counted(void *block) {
    add(&held, block != NULL);
    return block;
}

// The longest pause outlasts the others' spinning, so that they go to sleep.
static void maybe_pause(void) {
    static const unsigned microseconds[] = {0, 0, 20, 100, 1500};
    const long odds = value_of(&pause_odds);
    if (odds == 0)
        return;
    uint64_t random = (uint64_t)value_of(&pause_seed);
    random_skip(&random, 2 * (uint64_t)add(&chances, 1));
    if (random_between(&random, 1, odds) > 1 || add(&pauses, 1) > MOST_PAUSES)
        return;
    const unsigned pause = microseconds[random_bits(&random) % COUNT(microseconds)];
    if (pause > 0)
        usleep(pause);
    else
        sched_yield();
}

// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(mmap) __real_mmap, __wrap_mmap;
__typeof__(munmap) __real_munmap, __wrap_munmap;
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;
__typeof__(pthread_join) __real_pthread_join, __wrap_pthread_join;
__typeof__(pthread_mutex_lock) __real_pthread_mutex_lock, __wrap_pthread_mutex_lock;
__typeof__(flag_post) __real_lib_internal_flag_post, __wrap_lib_internal_flag_post;
__typeof__(flag_await) __real_flag_await, __wrap_flag_await;
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);
void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size);
void __real_free(void *block);
void __wrap_free(void *block);

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    void *memory = is_memory_refused()
                       ? MAP_FAILED
                       : __real_mmap(address, size, protection, flags, file, offset);
    if (memory != MAP_FAILED && value_of(&pause_odds) > 0)
        memset(memory, 0xFF, size < SOILED_BYTES ? size : SOILED_BYTES);
    add(&held, memory != MAP_FAILED);
    return memory;
}

int __wrap_munmap(void *address, size_t size) {
    add(&held, -1);
    return __real_munmap(address, size);
}

void *__wrap_malloc(size_t size) {
    return is_memory_refused() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return is_memory_refused() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return is_memory_refused() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (!block)
        return __wrap_malloc(size);
    return is_memory_refused() ? NULL : __real_realloc(block, size);
}

void __wrap_free(void *block) {
    add(&held, block ? -1 : 0);
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
    const int error =
        is_refused() ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
    add(&held, error == 0);
    return error;
}

int __wrap_pthread_join(pthread_t thread, void **result) {
    add(&held, -1);
    return __real_pthread_join(thread, result);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *lock) {
    maybe_pause();
    return __real_pthread_mutex_lock(lock);
}

// A pause after a post shows a step that posts before it is done.
void __wrap_lib_internal_flag_post(progress_flag *f) {
    add(&posts, 1);
    maybe_pause();
    __real_lib_internal_flag_post(f);
    maybe_pause();
}

bool __wrap_flag_await(progress_flag *f, int64_t count, int64_t spin_ns) {
    const bool is_posted = __real_flag_await(f, count, spin_ns);
    maybe_pause();
    return is_posted;
}
// NOLINTEND(bugprone-reserved-identifier)
