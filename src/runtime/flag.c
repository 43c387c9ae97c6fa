#include "runtime/flag.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/clock.h"

// The word is count * ONE, plus these bits. With the abort in every flag, a waiter watches one
// word, and no cache line is shared by all workers.
enum { SLEEPER = 1U, ABORTED = 2U, ONE = 4U };

enum { SPINS_PER_YIELD = 64 };

// A sleeper that arrives after the bit is cleared sets it again; one that arrived before finds
// the word changed, or is woken.
static void wake_sleepers(progress_flag *f, uint32_t old_word) {
    if (old_word & SLEEPER) {
        atomic_fetch_and_explicit(&f->word, ~(uint32_t)SLEEPER, memory_order_relaxed);
        syscall(SYS_futex, &f->word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
    }
}

void flag_post(progress_flag *f) {
    wake_sleepers(f, atomic_fetch_add_explicit(&f->word, ONE, memory_order_release));
}

void flag_abort(progress_flag *f) {
    wake_sleepers(f, atomic_fetch_or_explicit(&f->word, ABORTED, memory_order_release));
}

static bool is_settled(uint32_t word, int64_t count) {
    return (word & ABORTED) || word - (uint32_t)count * ONE <= INT32_MAX;
}

bool flag_reached(progress_flag *f, int64_t count) {
    return is_settled(atomic_load_explicit(&f->word, memory_order_acquire), count);
}

static uint32_t spin(progress_flag *f, int64_t count) {
    uint32_t word = atomic_load_explicit(&f->word, memory_order_acquire);
    for (int i = 0; i < SPINS_PER_YIELD && !is_settled(word, count); i++) {
        relax();
        word = atomic_load_explicit(&f->word, memory_order_acquire);
    }
    return word;
}

bool flag_await(progress_flag *f, int64_t count, int64_t spin_ns) {
    uint32_t word = spin(f, count);
    int64_t deadline = is_settled(word, count) ? 0 : clock_nanoseconds() + spin_ns;
    for (; !is_settled(word, count); word = spin(f, count)) {
        if (clock_nanoseconds() < deadline)
            sched_yield(); // the poster may be waiting for this very CPU
        else if (atomic_compare_exchange_strong(&f->word, &word, word | SLEEPER))
            syscall(SYS_futex, &f->word, FUTEX_WAIT_PRIVATE, word | SLEEPER, NULL, NULL, 0);
    }
    return !(word & ABORTED);
}
