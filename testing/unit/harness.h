// What the unit tests share: cmocka, contexts for every kernel, and problems from the drivers'
// table.
#ifndef UNIT_HARNESS_H
#define UNIT_HARNESS_H

#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "driver/problem.h"

#if defined(__SANITIZE_THREAD__)
enum { UNDER_TSAN = 1, SANITIZED = 1 };
#elif defined(__SANITIZE_ADDRESS__)
enum { UNDER_TSAN = 0, SANITIZED = 1 };
#else
enum { UNDER_TSAN = 0, SANITIZED = 0 };
#endif

#ifndef UNDER_QEMU
#define UNDER_QEMU 0
#endif

// Then the long sweeps take fewer trials.
enum { SLOWED = SANITIZED + UNDER_QEMU };

// Runs the tests once for each kernel that this machine has, or for TILELIB_KERNEL alone.
int run_on_each_kernel(const struct CMUnitTest *tests, size_t count);
// The same for those that emulate. There may be none.
int run_on_each_emulating_kernel(const struct CMUnitTest *tests, size_t count);

// Goes through all the serial routines, in an order that mixes families and precisions.
const routine *routine_in_turn(size_t turn);

// A context with the kernel under test.
lib_context *new_context(int threads, int64_t tile_size);

// A case from words such as "n=40 uplo=U"; the rest are the drivers' defaults, and m = k = n.
test_case case_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Random flags, scalars and padding, with sizes from 1 to `largest` that favour the edges.
test_case random_case(uint64_t *random, int64_t largest);

// The same with one long extent of that routine, and the others up to 9.
test_case skinny_case(uint64_t *random, const routine *r, int64_t longest);

// Runs a copy of the problem, and returns the hash of its result, or 0 if it is not right.
// Safe on any thread.
uint64_t solve_and_hash(lib_context *ctx, const routine *r, const problem *p);

// The same without the check, for a result that is known.
uint64_t hash_of_call(lib_context *ctx, const routine *r, const problem *p);

// Pins this thread, and returns the mask that it had.
cpu_set_t keep_to_one_cpu(void);

// Runs `body` in a child process. True if it returns true within a minute.
bool succeeds_in_child(bool (*body)(void *), void *argument);

#endif
