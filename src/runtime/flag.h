// A progress flag: a counter that steps post with release order and await with acquire order.
#ifndef RUNTIME_FLAG_H
#define RUNTIME_FLAG_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/companion.h"

// Each has a cache line to itself. All zeros is a flag that has never been posted.
typedef struct {
    _Alignas(64) _Atomic uint32_t word;
} progress_flag;

// For the body of a loop that spins.
static inline void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

// Adds one to the count.
void flag_post(progress_flag *f) FOR_COMPANIONS(flag_post);

// Whether flag_await would return at once.
bool flag_reached(progress_flag *f, int64_t count) FOR_COMPANIONS(flag_reached);

// Waits until the count is at least `count`, and sleeps once it has spun for `spin_ns`. Counts
// may wrap, but the two must be within 2^29 of each other. Returns false if the flag is aborted.
bool flag_await(progress_flag *f, int64_t count, int64_t spin_ns);

// Fails every wait on the flag, from now on.
void flag_abort(progress_flag *f);

#endif
