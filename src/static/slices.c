// The simplest pipeline: independent slices, and no flags.
#include "static/tiling.h"

typedef struct {
    pipeline base;
    const sliced_work *all;
    axis slices;
} slice_pipeline;

static int64_t run(const pipeline *base, worker *w) {
    const slice_pipeline *p = (const slice_pipeline *)base;
    for (int64_t i = w->index; i < p->slices.tiles; i += w->count)
        p->all->step(p->all->argument, indices_of(&p->slices, single(i)));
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
    slice_pipeline p = {{.plan = plan, .run = run}, .all = all};
    if (is_small(e, all->work, all->extent))
        all->step(all->argument, whole(all->extent));
    else
        e->execute(e, &p.base);
}
