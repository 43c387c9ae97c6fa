#include "static/emulated/emulator.h"

#include <math.h>

// Nanoseconds on one core of an Emerald Rapids Xeon, for real doubles at 15 moduli, as measured on
// a prototype of these kernels. Conversion counts double and the rebuild triple, for what
// small and shallow products lose besides.
static const double FMA_NS = 0.027;       // an entry of C, a unit of depth
static const double MULTIPLY_NS = 0.0095; // the same
static const double CONVERT_NS = 8;       // an entry of a factor
static const double REBUILD_NS = 6;       // an entry of C

bool pays_with_moduli(const executor *e, const kernel_table *kernels, int64_t m, int64_t n,
                      int64_t k, int moduli) {
    if (!kernels->emulation || moduli > MAX_MODULI || min64(m, n) <= THIN_WIDTH || k < STEP / 4)
        return false;
    const double cost =
        MULTIPLY_NS * (2 * kernels->parts - 1) +
        kernels->parts * (CONVERT_NS * (1 / (double)m + 1 / (double)n) + REBUILD_NS / (double)k);
    return e->tile_size > 0 || cost * moduli / 15 < 0.85 * FMA_NS * kernels->cost;
}

bool emulation_wins(const executor *e, const kernel_table *kernels, int64_t m, int64_t n,
                    int64_t k) {
    return pays_with_moduli(e, kernels, m, n, k, usual_moduli(kernels));
}

// The pipelines that a routine runs get a share of the workspace that no thread count changes.
static void plan(pipeline *base, plan_request request, arena *memory) {
    emulator *m = (emulator *)base;
    const size_t limit = request.lean ? 0 : request.limit;
    const size_t spare = (size_t)fmax(48 << 20, (double)limit / 12) / 64 * 64;
    base->workers = request.threads;
    base->spare_bytes = spare < limit ? spare : 0;
    m->bytes = spare < limit ? (size_t)fmin(m->wanted_bytes, (double)(limit - spare)) / 64 * 64 : 0;
    m->memory = arena_take(memory, m->bytes);
}

static int64_t conduct(pipeline *base, executor *inner) {
    emulator *m = (emulator *)base;
    crt_tables crt;
    if (m->bytes == 0)
        return 0;
    crt_init(&crt);
    m->crt = &crt;
    const int64_t info = m->routine(m, inner);
    m->crt = NULL;
    return info;
}

int64_t run_emulator(executor *e, emulator *m) {
    m->base.plan = plan;
    m->base.conduct = conduct;
    return m->kernels->emulation->prepare() ? e->execute(e, &m->base) : 0;
}

// Two bits to spare let the certificate stop after a quarter of the depth. Where the needs of the
// sampled entries differ, some of the others will need about that much more again.
static double margin_for(const emulated_product *p, demand d) {
    return fmax(p->normwise ? 0.25 : 2, d.spread);
}

// The margin gives way to the limit; what the sample itself needs does not.
double bits_wanted(const emulated_product *p, demand d, int most_moduli) {
    const double most = p->crt->with[most_moduli].bits / 2;
    return fmax(fmin(d.bits + margin_for(p, d) + 1, most), d.bits + 1);
}

bool emulate_next_update(executor *inner, growing_update *sweep) {
    emulated_product *p = &sweep->update;
    residue_store *a = sweep->a;
    residue_store *b = sweep->b;
    const int most_moduli = sweep->most_moduli;
    if (sweep->misled)
        return false;
    p->whole_depth = p->a.view.cols;
    const demand d = p->c.kernels->emulation->sample(p);
    const double bits = bits_wanted(p, d, most_moduli);
    const int needed = moduli_for(p->crt, 2 * bits);
    if (needed > most_moduli)
        return false;
    const bool scales_serve =
        p->a.converted > 0 && d.least_held >= (d.bits + bits - 1) / 2 &&
        moduli_for(p->crt, d.most_held + (a == b ? d.most_held : bits)) <= a->moduli;
    if (!scales_serve) {
        // A norm grows about as the square root of the depth.
        const double growth = 1 + log2((double)sweep->final_depth / (double)p->a.view.cols) / 2;
        a->moduli =
            (int)min64(moduli_for(p->crt, 2 * bits + (a == b ? 2 : 1) * growth), most_moduli);
        p->a.converted = 0;
    }
    a->bits = b->bits = bits;
    b->moduli = a->moduli;
    sweep->misled = emulate_update(inner, p) < 0.5;
    p->a.converted = p->a.view.cols;
    return true;
}
