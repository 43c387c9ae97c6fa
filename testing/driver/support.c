#include "driver/support.h"

#include <dirent.h>
#include <errno.h>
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

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
