#include "dist/steps.h"

#include <math.h>
#include <string.h>

#include "dist/blocks.h"
#include "dist/update.h"
#include "static/routines.h"

static int row_index(role r) {
    return r == OF_B ? ALONG_J : ALONG_I;
}

static int col_index(role r) {
    return r == OF_C ? ALONG_J : ALONG_L;
}

static int rank_of_step(const step_map *map, const int64_t step[INDICES]) {
    const role s = map->stationary;
    return holder_in_layer(map->matrices[s], step[row_index(s)], step[col_index(s)], map->layers,
                           class_of(map->deals[s], step[s]));
}

// ---- Routes ----

// The values of its third index that the steps on a tile have.
static range steps_on(const step_map *map, role r, range rows, range cols) {
    range third = map->all.along[r];
    if (map->part == PART_LOWER && r != OF_C)
        third = r == OF_A ? between(0, end_of(rows)) : between(rows.first, end_of(third));
    if (map->order == ANY_L || r == OF_B)
        return third;
    const range column = tile_around(&map->cuts[ALONG_J], map->all.along[ALONG_J], cols.first);
    const bool later = (map->order == L_BEFORE_J) == (r == OF_A);
    return common(third, later ? between(end_of(column), end_of(third)) : whole(column.first));
}

static void add_users(const step_map *map, role r, range rows, range cols, rank_set *rim) {
    const range third = steps_on(map, r, rows, cols);
    int64_t step[INDICES];
    step[row_index(r)] = rows.first;
    step[col_index(r)] = cols.first;
    step[r] = third.first;
    for (int turn = 0; turn < map->deals[r].period && step[r] < end_of(third); turn++) {
        add_rank(rim, rank_of_step(map, step));
        step[r] = end_of(block_around(map->deals[r], step[r]));
    }
}

int route_to_steps(const void *argument, range rows, range cols, rank_set *rim) {
    const step_map *map = ((const step_operand *)argument)->map;
    const role r = ((const step_operand *)argument)->role;
    add_users(map, r, rows, cols, rim);
    if (r == OF_A && shares_panels(map))
        add_users(map, OF_B, rows, cols, rim);
    return owner_of(map->matrices[r], rows.first, cols.first);
}

shipment shipment_for(const step_map *map, role r, step_box box) {
    return (shipment){.rows = box.along[row_index(r)],
                      .cols = box.along[col_index(r)],
                      .row_cuts = &map->cuts[row_index(r)],
                      .col_cuts = &map->cuts[col_index(r)],
                      .part = r == OF_C ? map->part : PART_ALL,
                      .route = route_to_steps,
                      .argument = &map->operands[r],
                      .of = map->matrices[r],
                      .hub = &map->matrices[r]->own};
}

// ---- The map ----

static void unite_cuts(cuts *a, cuts *b) {
    for (int i = 0; i < b->count; i++)
        cut_by(a, b->by[i]);
    *b = *a;
}

// Indices that meet on a diagonal are cut alike.
static void match_cuts(step_map *map, bool with_l) {
    if (map->order != ANY_L && with_l)
        unite_cuts(&map->cuts[ALONG_J], &map->cuts[ALONG_L]);
    if (map->part == PART_LOWER)
        unite_cuts(&map->cuts[ALONG_I], &map->cuts[ALONG_J]);
}

// Follows a matrix whose pattern has this index for its columns: its tiles are then in the layers
// that use them.
static cyclic layer_deal(const step_map *map, int index) {
    cyclic deal = map->cuts[index].by[0];
    for (role r = OF_B; r <= OF_C; r++) {
        const dist_matrix *x = map->matrices[r];
        if (index == (x->transposed ? row_index(r) : col_index(r)))
            deal = x->transposed ? x->row_deal : x->col_deal;
    }
    deal.period = map->layers;
    return deal;
}

// A round takes whole tiles, so none may be much deeper than an update.
static void limit_tiles(step_map *map, int index, int64_t depth) {
    for (int i = 0; i < map->cuts[index].count; i++)
        if (2 * map->cuts[index].by[i].block <= 3 * depth)
            return;
    map->deals[index] = (cyclic){depth, 0, map->layers};
    cut_by(&map->cuts[index], map->deals[index]);
}

static void map_ranks(const dist_job *job, step_map *map, role stationary) {
    const dist_matrix *s = map->matrices[stationary];
    map->stationary = stationary;
    map->layers = map->order != ANY_L && stationary != OF_C ? 1 : job->options.most_layers;
    while (s->pattern.c % map->layers != 0)
        map->layers--;

    memset(map->cuts, 0, sizeof map->cuts);
    for (role r = OF_B; r <= OF_C; r++) {
        const dist_matrix *x = map->matrices[r];
        map->operands[r] = (step_operand){map, r};
        map->all.along[row_index(r)] = whole(x->rows);
        map->all.along[col_index(r)] = whole(x->cols);
        cut_by(&map->cuts[row_index(r)], x->row_deal);
        cut_by(&map->cuts[col_index(r)], x->col_deal);
    }
    map->deals[row_index(stationary)] = s->row_deal;
    map->deals[col_index(stationary)] = s->col_deal;
    map->deals[stationary] = layer_deal(map, (int)stationary);
    limit_tiles(map, (int)stationary, job->options.depth);
    if (map->order != ANY_L && stationary != OF_C)
        cut_by(&map->cuts[ALONG_L],
               (cyclic){round_up(job->options.depth, s->col_deal.block), 0, 1});
    match_cuts(map, true);
    if (job->options.slices && map->layers > 1) {
        map->deals[stationary].block = ceil_div(map->deals[stationary].block, map->layers);
        cut_by(&map->cuts[stationary], map->deals[stationary]);
        match_cuts(map, false);
    }
}

static bool is_aligned(const cuts *c, int64_t unit) {
    for (int i = 0; i < c->count; i++)
        if (c->by[i].block % unit != 0 || c->by[i].shift % unit != 0)
            return false;
    return true;
}

// Tiles are packed as they arrive if their rows fall on the kernels' panels. Otherwise, and for
// emulation, they are gathered in arrays and the static pipelines do the rest.
static bool packing_pays(const dist_job *job, const step_map *map) {
    const dist_matrix *c = map->matrices[OF_C];
    const kernel_table *kernels = c->kernels;
    return map->stationary == OF_C && kernels->panel_rows > 0 &&
           min64(c->rows, c->cols) > THIN_WIDTH && job->options.depth <= kernels->depth &&
           is_aligned(&map->cuts[ALONG_I], kernels->panel_rows) &&
           is_aligned(&map->cuts[ALONG_J], kernels->panel_rows) &&
           !deep_updates_pay(job->team, kernels, c->rows / c->row_deal.period,
                             c->cols / c->col_deal.period, job->options.depth);
}

void map_steps(dist_job *job, step_map *map, role stationary) {
    const dist_matrix *s = map->matrices[stationary];
    buffer copies = new_buffer(job);
    map_ranks(job, map, stationary);
    map->packs = packing_pays(job, map);
    map->resident = s->own;
    for (int layer = 0; layer < map->layers && s->own.count > 0; layer++) {
        if (layer == own_layer(s, map->layers))
            continue;
        piece *copy = &map->resident.of[map->resident.count++];
        *copy = piece_in_layer(s, map->layers, layer);
        place_piece(copy, &copies, s->kernels, s->transposed, false);
        if (stationary == OF_C)
            scale_piece(job, copy, map->part, 0);
    }
    job->layers = (int)max64(job->layers, map->layers);
    job->stationary = stationary;
}

int64_t round_width(const dist_job *job, const step_map *map) {
    return (job->options.depth + job->options.depth / 8) * map->layers;
}

// ---- Choosing the stationary matrix ----

static double entries_of(const dist_matrix *x) {
    return (double)x->rows * (double)x->cols;
}

static double busy_ranks(const step_map *map) {
    double ranks = 1;
    for (int index = 0; index < INDICES; index++)
        ranks *= (double)min64(map->deals[index].period,
                               ceil_div(map->all.along[index].count, map->deals[index].block));
    return fmin(ranks, ranks_in(map->matrices[map->stationary]->pattern));
}

// By the fractional part of x.
static int64_t share_of_extent(double x, int64_t extent) {
    return (int64_t)((x - (double)(int64_t)x) * (double)extent);
}

// From the routes of a few entries, spread by irrational strides.
static double entries_sent(dist_job *job, const step_map *map, role r) {
    enum { SAMPLES = 12 };
    const dist_matrix *x = map->matrices[r];
    const size_t bytes = words_for(job->net->size) * sizeof(rank_set);
    rank_set *rim = scratch_for(job, SET_SCRATCH, bytes);
    int sends = 0;
    for (int t = 1; t <= SAMPLES && rim; t++) {
        const range row = {share_of_extent(t * 0.7548776662, x->rows), 1};
        const range col = {share_of_extent(t * 0.5698402910, x->cols), 1};
        add_rank(rim, route_to_steps(&map->operands[r], row, col, memset(rim, 0, bytes)));
        sends += count_ranks(rim, job->net->size) - 1;
    }
    return entries_of(x) * sends / SAMPLES;
}

// Time on a busy rank, in flops. Sending an entry costs about a hundred, and a matrix that moves
// is copied into panels even on the rank that owns it.
static double predicted_cost(dist_job *job, step_map *map, role stationary) {
    map_ranks(job, map, stationary);
    double cost = 2 * entries_of(map->matrices[OF_C]) * (double)map->all.along[ALONG_L].count;
    for (role r = shares_panels(map) ? OF_A : OF_B; r <= OF_C; r++)
        cost += 100 * entries_sent(job, map, r) +
                (r != stationary ? FLOPS_PER_COPY * entries_of(map->matrices[r]) : 0);
    return cost / busy_ranks(map);
}

// A stationary C is summed in place and gets packed panels, which is worth a twentieth.
static role find_cheapest(dist_job *job, step_map *map, unsigned allowed) {
    role best = OF_C;
    double least = 0; // until there is a rival
    map_ranks(job, map, OF_C);
    const bool all_are_busy = busy_ranks(map) == ranks_in(map->matrices[OF_C]->pattern);
    for (role r = OF_B; r < OF_C; r++) {
        const bool is_larger = entries_of(map->matrices[r]) > entries_of(map->matrices[OF_C]);
        if (!(allowed >> r & 1U) || (all_are_busy && !is_larger))
            continue;
        least = least > 0 ? least : 0.95 * predicted_cost(job, map, OF_C);
        const double cost = predicted_cost(job, map, r);
        best = cost < least ? r : best;
        least = fmin(cost, least);
    }
    return best;
}

role cheapest_stationary(dist_job *job, step_map *map, unsigned allowed) {
    role *choice = &job->choices[job->choices_made++];
    if (job->rehearsing)
        *choice = find_cheapest(job, map, allowed);
    return *choice;
}

// ---- This rank's steps ----

// Each resident piece, with the layer's share of the third index, spans a box of steps.
static index_set side_of(const step_map *map, const piece *resident, int index, step_box box) {
    const role s = map->stationary;
    index_set side = index == row_index(s) ? resident->rows : resident->cols;
    if (index == (int)s)
        side =
            (index_set){.deal = map->deals[s], .class = own_layer(map->matrices[s], map->layers)};
    side.window = box.along[index];
    return side;
}

static piece face_of(const step_map *map, const piece *resident, role r, step_box box) {
    return (piece){.rows = side_of(map, resident, row_index(r), box),
                   .cols = side_of(map, resident, col_index(r), box)};
}

static const piece *find_piece(const piece_list *list, const piece *like) {
    for (const piece *p = list->of; p < list->of + list->count; p++)
        if (same_class(&p->rows, &like->rows) && same_class(&p->cols, &like->cols))
            return p;
    return NULL;
}

void lay_out_panels(const step_map *map, role r, step_box box, buffer *from, piece_list *panels) {
    const dist_matrix *x = map->matrices[r];
    for (int k = 0; k < map->resident.count; k++) {
        piece panel = face_of(map, &map->resident.of[k], r, box);
        if (find_piece(panels, &panel))
            continue;
        place_piece(&panel, from, x->kernels, x->transposed, map->packs);
        panels->of[panels->count++] = panel;
    }
}

bool has_steps(const step_map *map, step_box box) {
    for (int k = 0; k < map->resident.count; k++) {
        bool has = true;
        for (int index = 0; index < INDICES && has; index++) {
            const index_set side = side_of(map, &map->resident.of[k], index, box);
            has = size_of_set(&side) > 0;
        }
        if (has)
            return true;
    }
    return false;
}

void do_steps(dist_job *job, const step_map *map, step_pieces pieces, step_box box,
              coefficient alpha, coefficient beta) {
    for (int k = 0; k < map->resident.count && !job->rehearsing; k++) {
        const piece *found[INDICES];
        for (role r = OF_B; r <= OF_C; r++) {
            const piece face = face_of(map, &map->resident.of[k], r, box);
            found[r] = find_piece(pieces.of[r], &face);
        }
        update_piece(job,
                     &(piece_update){found[OF_C], found[OF_A], found[OF_B], box.along[ALONG_I],
                                     box.along[ALONG_J], box.along[ALONG_L], alpha, beta, map->part,
                                     &map->cuts[ALONG_J], map->conjugates_a, map->conjugates_b});
    }
}
