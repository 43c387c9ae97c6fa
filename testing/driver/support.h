// Errors, memory, random numbers and dense arrays, for the drivers and the tests.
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

// SplitMix64 (Steele, Lea and Flood).
uint64_t random_bits(uint64_t *state);
// In [-1, 1), with a full significand.
double random_signed(uint64_t *state);
// From `least` to `most`, both included.
int64_t random_between(uint64_t *state, int64_t least, int64_t most);

// Skips that many draws.
void random_skip(uint64_t *state, uint64_t draws);

// An array, or a matrix whose tiles are spread over the ranks and which has no `data`.
typedef struct {
    double *data;
    int64_t rows, cols, ld;
    struct shards *shards;
    bool as_generated; // the shards stand for what they were filled with, not for what they hold
} dense;

static inline double *at(const dense *a, int64_t i, int64_t j) {
    return a->data + i + j * a->ld;
}

static inline size_t dense_bytes(const dense *a) {
    return (size_t)(a->ld * a->cols) * sizeof(double);
}

// The rows x cols block of an array from entry (i, j).
static inline dense block_at(const dense *a, int64_t i, int64_t j, int64_t rows, int64_t cols) {
    return (dense){.data = at(a, i, j), .rows = rows, .cols = cols, .ld = a->ld};
}

// Filled with NaN, like the `pad` rows between its columns.
dense dense_new(int64_t rows, int64_t cols, int64_t pad);
dense dense_zeros(int64_t rows, int64_t cols);
dense dense_identity(int64_t rows, int64_t cols);
// The leading rows x cols of the triangle 'L' or 'U', with zeros around it.
dense dense_triangle(const dense *a, char uplo, int64_t rows, int64_t cols);
// Of shards, a view of them as they were generated.
dense dense_clone(const dense *a);
void dense_free(dense *a);

// Whether (i, j) is in the triangle 'L' or 'U'; any other letter means the whole matrix.
static inline bool in_triangle(char uplo, int64_t i, int64_t j) {
    return uplo == 'L' ? i >= j : uplo != 'U' || i <= j;
}

#endif
