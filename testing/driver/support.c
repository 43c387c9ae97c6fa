#include "driver/support.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "%s%s: ", isatty(STDERR_FILENO) ? "\r\033[K" : "",
            program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_BAD_INPUT);
}

bool refuse(failure *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    return false;
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count > 0 ? count : 1, size);
    if (!memory)
        die("out of memory");
    return memory;
}

// The array is full at each power of two.
void *room_for_one_more(void *items, size_t count, size_t size) {
    void *grown = (count & (count - 1)) == 0 ? reallocarray(items, 2 * count + 1, size) : items;
    if (!grown)
        die("out of memory");
    return grown;
}

double physical_memory_bytes(void) {
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

// A joined thread may stay listed for a moment.
int threads_in_process(void) {
    usleep(20000);
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    if (!tasks)
        die("cannot list the threads");
    for (const struct dirent *task = readdir(tasks); task; task = readdir(tasks))
        count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

void random_skip(uint64_t *state, uint64_t draws) {
    *state += draws * 0x9E3779B97F4A7C15U;
}

uint64_t random_bits(uint64_t *state) {
    random_skip(state, 1);
    uint64_t z = *state;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
}

double random_signed(uint64_t *state) {
    return (double)(int64_t)random_bits(state) * 0x1p-63;
}

int64_t random_between(uint64_t *state, int64_t least, int64_t most) {
    return least + (int64_t)(random_bits(state) % (uint64_t)(most - least + 1));
}

dense dense_new(int64_t rows, int64_t cols, int64_t pad) {
    dense a = {.rows = rows, .cols = cols, .ld = (rows > 0 ? rows : 1) + pad};
    a.data = allocate((size_t)(a.ld * cols), sizeof(double));
    for (int64_t i = 0; i < a.ld * cols; i++)
        a.data[i] = (double)NAN;
    return a;
}

dense dense_zeros(int64_t rows, int64_t cols) {
    dense a = {.rows = rows, .cols = cols, .ld = rows > 0 ? rows : 1};
    a.data = allocate((size_t)(a.ld * cols), sizeof(double));
    return a;
}

dense dense_clone(const dense *a) {
    dense copy = *a;
    copy.as_generated = true;
    if (a->data) {
        copy.data = allocate(dense_bytes(a), 1);
        memcpy(copy.data, a->data, dense_bytes(a));
    }
    return copy;
}

void dense_free(dense *a) {
    free(a->data);
    a->data = NULL;
}

dense dense_identity(int64_t rows, int64_t cols) {
    dense a = dense_zeros(rows, cols);
    for (int64_t j = 0; j < rows && j < cols; j++)
        *at(&a, j, j) = 1;
    return a;
}

dense dense_triangle(const dense *a, char uplo, int64_t rows, int64_t cols) {
    dense t = dense_zeros(rows, cols);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            if (in_triangle(uplo, i, j))
                *at(&t, i, j) = *at(a, i, j);
    return t;
}
