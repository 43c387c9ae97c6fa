#include "record/ranks.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dist/routines.h"
#include "driver/support.h"

pattern pattern_of_kind(layout_request request, const char *kind, int layers) {
    pattern given = {.c = 1};
    if (sscanf(kind, "%4dx%4dx%2d", &given.p, &given.q, &given.c) >= 2)
        return given;
    if (strcmp(kind, "sbc") == 0)
        return largest_symmetric_pattern(request.ranks);
    if (!strstr(" auto 2d 2.5d ", kind))
        return (pattern){0};
    request.c = strcmp(kind, "2d") == 0 ? 1 : layers;
    request.wants_layers = strcmp(kind, "2.5d") == 0;
    request.allows_symmetric = strcmp(kind, "auto") == 0;
    return choose_pattern(&request);
}

void name_pattern(char *name, size_t size, pattern g) {
    if (g.symmetric)
        snprintf(name, size, "r=%d", g.p);
    else
        snprintf(name, size, g.c > 1 ? "%dx%dx%d" : "%dx%d", g.p, g.q, g.c);
}

// The buffers end at a guard page. In a model, only the pages that hold headers are ever touched.
static void perform_in_mapping(dist_job *job, rank_text call, size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t room = (bytes + page - 1) / page * page;
    char *memory = mmap(NULL, room + page, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory + room, page, PROT_NONE) != 0)
        die("there is no room for the buffers of a rank");
    perform(job, call.text, call.arguments, memory + (room - bytes) / 64 * 64);
    munmap(memory, room + page);
}

size_t record_text(recorder *r, transport *net, rank_text call, bool performs) {
    r->kernels.emulation = NULL;
    dist_job job = {&r->base, net, call.options, .stationary = ANY_ROLE};
    const size_t bytes = rehearse(&job, call.text, call.arguments);
    if (performs)
        perform_in_mapping(&job, call, bytes);
    job_close(&job);
    return bytes;
}

static int64_t factor(dist_job *job, const void *matrices) {
    return dist_potrf(job, matrices);
}

static int64_t multiply(dist_job *job, const void *matrices) {
    const dist_matrix *x = matrices;
    dist_multiply(job, &(dist_product){&x[0], &x[1], &x[2], 1, 1, .part = PART_ALL});
    return 0;
}

double record_rank(recorder *r, cluster_call call, transport *net) {
    const int64_t tile = choose_tile(call.pattern, call.n, call.is_cholesky);
    dist_text *text = call.is_cholesky ? factor : multiply;
    dist_matrix x[3];
    double bytes = 0;
    r->only_counts = true;
    for (dist_matrix *a = x; a < x + (call.is_cholesky ? 1 : 3); a++) {
        *a = lay_out_matrix(call.pattern, net->rank, call.n, call.n, tile, tile, 0, 0);
        bind_kernels(a, &r->kernels);
        for (piece *p = a->own.of; p < a->own.of + a->own.count; p++) {
            p->store.view.data =
                recorded_matrix(r, p->store.view.rows, p->store.view.cols, false).data;
            bytes += bytes_of(&p->store.view);
        }
    }
    if (!call.is_cholesky)
        transpose_matrix(&x[1]);
    return bytes + (double)record_text(r, net, (rank_text){text, x, USUAL_OPTIONS}, true);
}
