// Each rank in turn runs the real text against a transport that only counts.
#include "model/layouts.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/select.h"

typedef struct {
    transport base;
    double bytes_received, messages_received;
} counting_transport;

static void count_message(transport *self, message *m) {
    counting_transport *t = (counting_transport *)self;
    t->bytes_received += m->kind == RECEIVE ? (double)m->bytes : 0;
    t->messages_received += m->kind == RECEIVE;
}

static bool is_complete(transport *self, receipt *r) {
    (void)self;
    (void)r;
    return true;
}

static void await_nothing(transport *self, receipt *r) {
    is_complete(self, r);
}

static layout_estimate estimate(const layout_request *request, pattern g, machine m) {
    layout_estimate e = {.pattern = g};
    const kernel_set *set = NULL;
    select_kernels("auto", &set);
    for (int rank = 0; rank < ranks_in(g) && set; rank++) {
        counting_transport net = {{rank, ranks_in(g), (size_t)1 << 30U, count_message, is_complete,
                                   .await = await_nothing},
                                  0,
                                  0};
        recorder r;
        recorder_start(&r, set->tables[1],
                       (plan_request){.threads = 1, .cpus = 1, .limit = SIZE_MAX});
        e.memory_bytes = fmax(
            e.memory_bytes,
            record_rank(&r, (cluster_call){request->for_cholesky, request->rows, g}, &net.base));
        e.bytes_sent += (double)net.base.bytes_sent;
        e.load_seconds = fmax(e.load_seconds, r.flops / m.flops_per_second);
        e.transfer_seconds =
            fmax(e.transfer_seconds,
                 fmax((double)net.base.bytes_sent, net.bytes_received) / m.bytes_per_second +
                     fmax((double)net.base.messages_sent, net.messages_received) * m.latency);
        recorder_finish(&r);
    }
    e.transfer_seconds =
        fmax(e.transfer_seconds, m.is_shared ? e.bytes_sent / m.bytes_per_second : 0);
    if (request->for_cholesky)
        e.chain_seconds = chain_of_columns(g) * pow((double)request->rows, 2) / 2 * sizeof(double) /
                          m.bytes_per_second;
    // Work and transfers overlap least when they take as long. The cube is a fit to runs on a slow
    // link.
    e.seconds = cbrt(pow(e.load_seconds + (m.is_shared ? 0 : e.chain_seconds), 3) +
                     pow(e.transfer_seconds, 3));
    return e;
}

static int quickest_first(const void *a, const void *b) {
    const layout_estimate *x = a;
    const layout_estimate *y = b;
    const double difference =
        x->seconds != y->seconds ? x->seconds - y->seconds : x->bytes_sent - y->bytes_sent;
    return (difference > 0) - (difference < 0);
}

size_t estimate_layouts(layout_request request, machine m,
                        layout_estimate estimates[MOST_ESTIMATES]) {
    static const struct {
        const char *kind;
        int layers;
    } choices[] = {{"auto", 0}, {"2d", 1},   {"2.5d", 0}, {"2.5d", 2},
                   {"2.5d", 4}, {"2.5d", 8}, {"sbc", 0}};
    size_t count = 0;
    for (size_t i = 0; i < sizeof choices / sizeof choices[0]; i++) {
        const pattern g = pattern_of_kind(request, choices[i].kind, choices[i].layers);
        bool is_new =
            g.p > 0 && (g.c == 1 || g.p * g.q > 1) && (!g.symmetric || request.for_cholesky);
        for (const layout_estimate *e = estimates; e < estimates + count; e++)
            is_new = is_new && !(e->pattern.p == g.p && e->pattern.q == g.q &&
                                 e->pattern.c == g.c && e->pattern.symmetric == g.symmetric);
        if (is_new) {
            estimates[count] = estimate(&request, g, m);
            estimates[count++].is_auto = i == 0;
        }
    }
    qsort(estimates, count, sizeof *estimates, quickest_first);
    return count;
}
