// What the soaks on threads and on ranks share: the loop over cases, and how a case is drawn.
#ifndef STRESS_SOAK_H
#define STRESS_SOAK_H

#include "unit/harness.h"

// Takes all its choices from `random`, and asserts.
typedef void soak_case(uint64_t *random);

// The arguments are SEED FIRST_CASE SECONDS. It runs at least one case, and prints a line as each
// starts. A case depends on the seed and its number alone. One that hangs ends with SIGALRM.
void soak(int argc, char **argv, soak_case *run_case);

#define ONE_OF(random, array) (array)[random_bits(random) % COUNT(array)]

static inline bool one_in(uint64_t *random, int odds) {
    return random_between(random, 1, odds) == 1;
}

// The settings that the bits of a result may depend on are its kernel, accuracy, nb and cap.
typedef struct {
    const routine *routine;
    test_case parameters;
    size_t cap;
} drawn_case;

// Also prints it. Sizes are mostly up to `largest`.
drawn_case draw_case(uint64_t *random, const routine *r, int64_t largest);

// With those settings, one thread and the static schedule.
lib_context *context_for(const drawn_case *c);

// Draws the threads, the schedule and the pauses of the calls that follow.
void draw_timing(uint64_t *random, lib_context *ctx, int most_threads);

// Refuses one of the next `most` requests, or it and all that follow.
void draw_refusals(uint64_t *random, int most);

#endif
