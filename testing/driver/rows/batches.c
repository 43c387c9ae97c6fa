// A batch is so many problems of its member's row, with sizes drawn from --least up to those given.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "driver/problem.h"
#include "driver/rows/irregular.h"

static void make(const routine *r, const test_case *c, problem *p) {
    const size_t count = (size_t)size_of(c, P_COUNT);
    uint64_t random = (uint64_t)size_of(c, P_SEED);
    batch_state *b = p->state = allocate(1, sizeof *b);
    *b = (batch_state){serial_routine(r->precision, r->peer_stem),
                       (int64_t)count,
                       c->of[P_THREADS].given ? (int)size_of(c, P_THREADS)
                                              : lib_context_threads(NULL),
                       allocate(count, sizeof(problem)),
                       allocate(count, sizeof(problem)),
                       .info = allocate(count, sizeof(int))};
    for (int x = 0; x < 3; x++) {
        b->sizes[x] = allocate(count, sizeof(int64_t));
        b->ld[x] = allocate(count, sizeof(int64_t));
        b->arrays[x] = allocate(count, sizeof(void *));
    }
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        test_case member = *c;
        member.of[P_SEED].number += (double)i;
        for (parameter_id id = P_M; id <= P_K; id++) {
            const int64_t least = (int64_t)fmin(c->of[P_LEAST].number, c->of[id].number);
            member.of[id].number = (double)random_between(&random, least, size_of(c, id));
        }
        complete_sizes(&member);
        b->originals[i] = problem_new(b->member, &member, NULL);
        const problem *copy = &b->copies[i];
        b->copies[i] = problem_copy(b->member, &b->originals[i]);
        b->flops += b->member->real_flops(copy);
        for (int x = 0; x < 3; x++) {
            b->sizes[x][i] =
                (int64_t[]){copy->m, copy->n, r->parameters & USES(P_K) ? copy->k : copy->nrhs}[x];
            b->ld[x][i] = copy->x[x].ld;
            b->arrays[x][i] = copy->x[x].entries;
            bytes += 2 * (double)dense_bytes(&copy->x[x]);
        }
        if (i >= 15 && bytes / (double)(i + 1) * (double)count > physical_memory_bytes())
            die("%s: this batch does not fit in memory", r->name);
    }
}

static void restore(void *state) {
    batch_state *b = state;
    for (int64_t i = 0; i < b->count; i++)
        problem_restore(b->member, &b->copies[i], &b->originals[i]);
}

static verdict judge(void *state, bool sampled) {
    const batch_state *b = state;
    verdict worst = {0, NULL};
    for (int64_t i = 0; i < b->count && !worst.fault; i++) {
        const verdict v =
            problem_judge(b->member, &b->originals[i], &b->copies[i], b->info[i], sampled);
        worst = (verdict){larger_size(worst.residual, v.residual), v.fault};
    }
    return worst;
}

static uint64_t hash(const void *state, bool written) {
    const batch_state *b = state;
    uint64_t sum = 0;
    for (int64_t i = 0; i < b->count; i++)
        sum = 3 * sum + problem_hash(b->member, &b->copies[i], written);
    return sum;
}

static void destroy(void *state) {
    batch_state *b = state;
    for (int64_t i = 0; i < b->count; i++) {
        problem_free_copy(b->member, &b->copies[i]);
        problem_free(&b->originals[i]);
    }
    for (int x = 0; x < 3; x++) {
        free(b->sizes[x]);
        free(b->ld[x]);
        free(b->arrays[x]);
    }
    free(b->originals);
    free(b->copies);
    free(b->info);
    free(b);
}

static double flops(const problem *p) {
    return ((const batch_state *)p->state)->flops;
}

typedef struct {
    const batch_state *batch;
    fortran_routine *function;
    _Atomic int64_t next;
} peer_loop;

static void take_members(void *argument) {
    peer_loop *loop = argument;
    for (int64_t i = loop->next++; i < loop->batch->count; i = loop->next++)
        loop->batch->member->call_fortran(loop->function, &loop->batch->copies[i]);
}

// What GCC makes of `omp parallel for schedule(dynamic)`. Linking with libgomp instead would let it
// pin the driver's thread before main.
static void loop_in_openmp(fortran_routine *f, const problem *p) {
    typedef void parallel_region(void (*)(void *), void *, unsigned, unsigned);
    static parallel_region *parallel;
    if (!parallel) {
        void *library = dlopen("libgomp.so.1", RTLD_NOW);
        parallel = library ? (parallel_region *)routine_in(library, "GOMP_parallel") : NULL;
    }
    if (!parallel)
        die("--ref on a batch: %s", dlerror());
    peer_loop loop = {p->state, f, 0};
    parallel(take_members, &loop, (unsigned)loop.batch->threads, 0);
}

static const problem_methods methods = {make, restore, judge, hash, destroy};

#define BATCH_OF(name, own)                                                                        \
    {                                                                                              \
        .stem = name "_batch", .peer_stem = (name),                                                \
        .parameters = (own) | USES(P_COUNT) | USES(P_LEAST), .real_flops = flops,                  \
        .call_fortran = loop_in_openmp, .methods = &methods                                        \
    }

const routine batch_rows[] = {BATCH_OF("potrf", USES(P_UPLO)),
                              BATCH_OF("posv", USES(P_UPLO) | USES(P_NRHS)),
                              BATCH_OF("getrf", USES(P_M)),
                              BATCH_OF("gemm", USES(P_TRANSA) | USES(P_TRANSB) | USES(P_M) |
                                                   USES(P_K) | USES(P_ALPHA) | USES(P_BETA)),
                              {0}};
