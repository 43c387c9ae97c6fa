// Errors, memory and random numbers, for the drivers and the tests.
#ifndef DRIVER_SUPPORT_H
#define DRIVER_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// A failed check exits 1; bad input exits 2.
enum { EXIT_CHECK_FAILED = 1, EXIT_BAD_INPUT = 2 };

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Why a function that returned false did so.
typedef struct {
    char text[320];
} failure;

// Always returns false.
bool refuse(failure *why, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Zeroed; dies if there is none.
void *allocate(size_t count, size_t size);

// Grows an array of `count` items that has only ever grown this way; dies if it cannot.
void *room_for_one_more(void *items, size_t count, size_t size);

double physical_memory_bytes(void);
int threads_in_process(void);

// Sorts them.
double median(double *values, size_t count);

// SplitMix64 (Steele, Lea and Flood).
uint64_t random_bits(uint64_t *state);
// In [-1, 1), with a full significand.
double random_signed(uint64_t *state);
// From `least` to `most`, both included.
int64_t random_between(uint64_t *state, int64_t least, int64_t most);

// Skips that many draws.
void random_skip(uint64_t *state, uint64_t draws);

#endif
