// The real distributed routines and their MPI transport, under SimGrid's SMPI (Degomme and others).
// Kernels take their modelled time, and neither the matrix nor its messages have memory.
// Usage: smpirun ... simulate ROUTINE N GFLOPS LAYOUT...; it prints a line of CSV for each layout.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dist/mpi_transport.h"
#include "driver/support.h"
#include "record/ranks.h"

enum { LARGEST_MESSAGE = 1 << 28 };

// That of AVX2 in double precision. The recorder supplies the functions that compute.
static size_t slab_bytes(int64_t rows, int64_t depth) {
    return (size_t)(round_up(rows, 4) * depth) * sizeof(double);
}

static void keep_diagonal(const matrix *a) {
    (void)a;
}

static const kernel_table geometry = {sizeof(double),
                                      1,
                                      1,
                                      4,
                                      12,
                                      256,
                                      96,
                                      80,
                                      .slab_bytes = slab_bytes,
                                      .make_diagonal_real = keep_diagonal};

// SMPI gives each rank its own globals.
static transport real;
static recorder kernels;
static double flops_per_second;
static char *no_memory;
static receipt *awaited;

// Polling costs the simulator more than all else, so a rank that computes does so every 200
// microseconds.
static bool spend_flops(double least_seconds) {
    const double seconds = kernels.flops / flops_per_second;
    if (seconds < least_seconds)
        return false;
    kernels.flops = 0;
    smpi_execute(seconds);
    return true;
}

// SMPI copies nothing to or from shared memory. Its MPI_Iallreduce sends between all pairs of
// ranks, so the votes on the pivots, which nobody waits for, are left out.
static void hand_over_nothing(transport *self, message *m) {
    spend_flops(1e-9);
    m->data = no_memory;
    if (m->kind == LEAST)
        flag_post(&m->done->completed);
    else
        real.hand_over(self, m);
}

static bool progress(transport *self, receipt *r) {
    return spend_flops(r ? 1e-9 : 200e-6) || r ? real.progress(self, r) : true;
}

static void await_receipt(transport *self, receipt *r) {
    spend_flops(1e-9);
    awaited = r;
    real.await(self, r);
    awaited = NULL;
}

// A rank that would poll until something completes sleeps until then.
int MPI_Testsome(int incount, MPI_Request requests[], int *outcount, int *indices,
                 MPI_Status status[]) {
    if (!awaited || flag_reached(&awaited->completed, awaited->expected))
        return PMPI_Testsome(incount, requests, outcount, indices, status);
    *outcount = 1;
    return PMPI_Waitany(incount, requests, indices, MPI_STATUS_IGNORE);
}

typedef struct {
    char grid[40];
    double seconds, bytes;
} result;

static void simulate(cluster_call call, int ranks, result *r) {
    int *counters = allocate((size_t)ranks, TRANSPORT_COUNTERS * sizeof(int));
    mpi_transport net;
    mpi_transport_open(&net, MPI_COMM_WORLD, counters);
    net.base.largest_message = LARGEST_MESSAGE;
    real = net.base;
    net.base.hand_over = hand_over_nothing;
    net.base.progress = progress;
    net.base.await = await_receipt;
    recorder_start(&kernels, &geometry, (plan_request){.threads = 1, .cpus = 1, .limit = SIZE_MAX});
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    record_rank(&kernels, call, &net.base);
    spend_flops(1e-9);
    MPI_Reduce(&(double){MPI_Wtime() - start}, &r->seconds, 1, MPI_DOUBLE, MPI_MAX, 0,
               MPI_COMM_WORLD);
    MPI_Reduce(&(double){(double)net.base.bytes_sent}, &r->bytes, 1, MPI_DOUBLE, MPI_SUM, 0,
               MPI_COMM_WORLD);
    recorder_finish(&kernels);
    free(counters);
}

// Two names for one grid share a run.
static void simulate_layouts(layout_request request, int count, char **kinds) {
    const double flops = pow((double)request.rows, 3) * (request.for_cholesky ? 1.0 / 3 : 2);
    result *results = allocate((size_t)count, sizeof *results);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < count; i++) {
        const pattern g = pattern_of_kind(request, kinds[i], 0);
        if (g.p < 1 || g.q < 1 || g.c < 1 || g.c > MOST_LAYERS || ranks_in(g) > request.ranks)
            die("%s does not fit %d ranks", kinds[i], request.ranks);
        name_pattern(results[i].grid, sizeof results[i].grid, g);
        result *r = results;
        while (strcmp(r->grid, results[i].grid) != 0)
            r++;
        if (r == &results[i])
            simulate((cluster_call){request.for_cholesky, request.rows, g}, request.ranks, r);
        if (rank == 0)
            printf("%d,%s,%s,%.4g,%.4g,%.0f\n", request.ranks, kinds[i], r->grid, r->seconds,
                   1e-12 * flops / r->seconds, r->bytes);
        fflush(stdout);
    }
    free(results);
}

int main(int argc, char **argv) {
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int64_t n = argc > 4 ? strtol(argv[2], NULL, 10) : 0;
    flops_per_second = argc > 4 ? 1e9 * strtod(argv[3], NULL) : 0;
    const bool is_cholesky = argc > 4 && strcmp(argv[1], "potrf") == 0;
    if (n < 1 || (!is_cholesky && strcmp(argv[1], "gemm") != 0) || !(flops_per_second > 0))
        die("give potrf or gemm, the order, the Gflop/s of a rank, and some layouts");
    no_memory = SMPI_SHARED_MALLOC(LARGEST_MESSAGE);
    simulate_layouts((layout_request){ranks, n, n, sizeof(double), is_cholesky, .cap = SIZE_MAX},
                     argc - 4, argv + 4);
    SMPI_SHARED_FREE(no_memory);
    MPI_Finalize();
    return 0;
}
