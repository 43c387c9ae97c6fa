// The simplest pipeline: independent slices, and no flags.
#include "static/tiling.h"

typedef struct {
    pipeline base;
    const sliced_work *all;
    axis slices;
} slice_pipeline;

// Half of it from each end.
static void take_folded(const sliced_work *all, range slice) {
    const range near = between(slice.first / 2, end_of(slice) / 2);
    const range far =
        between(all->extent - ceil_div(end_of(slice), 2), all->extent - ceil_div(slice.first, 2));
    if (near.count > 0)
        all->step(all->argument, near);
    if (far.count > 0)
        all->step(all->argument, far);
}

static int64_t run(const pipeline *base, worker *w) {
    const slice_pipeline *p = (const slice_pipeline *)base;
    for (int64_t i = w->index; i < p->slices.tiles; i += w->count) {
        const range slice = indices_of(&p->slices, single(i));
        if (p->all->is_sloped)
            take_folded(p->all, slice);
        else
            p->all->step(p->all->argument, slice);
    }
    return 0;
}

static void plan(pipeline *base, plan_request request, arena *memory) {
    slice_pipeline *p = (slice_pipeline *)base;
    const sliced_work *all = p->all;
    (void)memory;
    if (request.tile_size)
        p->slices = uniform_axis(all->extent, request.tile_size);
    else if (all->kernels->rounds_by_shape)
        p->slices = axis_by_extent(all->kernels, all->extent);
    else
        p->slices = even_axis(all->extent, workers_for(request, all->work, INT64_MAX), SLICE_UNIT);
    base->workers = workers_for(request, all->work, p->slices.tiles);
    base->flags = 1;
}

void run_in_slices(executor *e, const sliced_work *all) {
    if (is_small(e, all->work, all->extent))
        all->step(all->argument, whole(all->extent));
    else
        e->execute(e, &(slice_pipeline){{.plan = plan, .run = run}, .all = all}.base);
}
