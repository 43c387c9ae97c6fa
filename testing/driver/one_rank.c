// The drivers without MPI. No routine is distributed, so nothing asks for ranks or shards.
#include "driver/distributed.h"

const routine *distributed_routine(size_t index) {
    (void)index;
    return NULL;
}

void start_ranks(lib_context *ctx) {
    (void)ctx;
}

void stop_ranks(void) {
}

bool is_first_rank(void) {
    return true;
}

int rank_count(void) {
    return 1;
}

int threads_per_rank(lib_context *ctx) {
    return lib_context_threads(ctx);
}

// NOLINTNEXTLINE(readability-non-const-parameter): other ranks would add to them
void sum_over_ranks(double *values, size_t count) {
    (void)values;
    (void)count;
}

double max_over_ranks(double x) {
    return x;
}

// NOLINTNEXTLINE(readability-non-const-parameter): as above
void *gather_on_first_rank(void *items, size_t *count, size_t size) {
    (void)count;
    (void)size;
    return items;
}

traffic traffic_so_far(void) {
    return (traffic){0, 0};
}

void spread_operands(const routine *r, const test_case *c, problem *p) {
    (void)c;
    (void)p;
    die("%s needs a build with MPI", r->name);
}

void free_operands(problem *p) {
    (void)p;
}
