#include "driver/mpi/ranks.h"

#include <cblas.h>
#include <limits.h>
#include <stdlib.h>

lib_comm *world;

// A program that has started MPI itself also ends it.
static bool owns_mpi;

void start_ranks(lib_context *ctx) {
    int level = 0;
    int started = 0;
    MPI_Initialized(&started);
    owns_mpi = !started;
    if (owns_mpi)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    const int info = lib_comm_create(ctx, MPI_COMM_WORLD, &world);
    if (info != 0)
        die("%s", lib_strerror(info));
    openblas_set_num_threads(threads_per_rank(ctx)); // for the checks
}

void stop_ranks(void) {
    lib_comm_destroy(world);
    if (world && owns_mpi)
        MPI_Finalize();
    world = NULL;
}

bool is_first_rank(void) {
    int rank = 0;
    if (world)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

int rank_count(void) {
    int count = 1;
    if (world)
        MPI_Comm_size(MPI_COMM_WORLD, &count);
    return count;
}

int threads_per_rank(lib_context *ctx) {
    return world ? lib_comm_get_report(world).threads : lib_context_threads(ctx);
}

void sum_over_ranks(double *values, size_t count) {
    for (size_t done = 0; world && done < count; done += INT_MAX)
        MPI_Allreduce(MPI_IN_PLACE, values + done,
                      count - done < INT_MAX ? (int)(count - done) : INT_MAX, MPI_DOUBLE, MPI_SUM,
                      MPI_COMM_WORLD);
}

double max_over_ranks(double x) {
    if (world)
        MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return x;
}

void *gather_on_first_rank(void *items, size_t *count, size_t size) {
    double total = (double)*count;
    if (!world)
        return items;
    sum_over_ranks(&total, 1);
    if (total * (double)size > INT_MAX)
        die("more than 2 GiB to gather from the ranks");
    const int bytes = (int)(*count * size);
    int *counts = allocate(2 * (size_t)rank_count(), sizeof *counts);
    int *offsets = counts + rank_count();
    MPI_Gather(&bytes, 1, MPI_INT, counts, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int rank = 1; rank < rank_count(); rank++)
        offsets[rank] = offsets[rank - 1] + counts[rank - 1];
    *count = is_first_rank() ? (size_t)total : 0;
    void *all = allocate(*count, size);
    MPI_Gatherv(items, bytes, MPI_BYTE, all, counts, offsets, MPI_BYTE, 0, MPI_COMM_WORLD);
    free(items);
    free(counts);
    return all;
}

traffic traffic_so_far(void) {
    const lib_comm_report report = lib_comm_get_report(world);
    double sums[] = {(double)report.bytes, (double)report.messages};
    sum_over_ranks(sums, COUNT(sums));
    return (traffic){sums[0], sums[1]};
}
