#include "dist/sweep.h"

#include "dist/blocks.h"
#include "static/routines.h"

static bool goes_backward(const sweep *s) {
    return s->map.order == L_AFTER_J;
}

// The columns that the sweep comes to after these.
static range after(const sweep *s, range columns) {
    return goes_backward(s) ? whole(columns.first)
                            : between(end_of(columns), s->map.all.along[ALONG_J].count);
}

static range before(const sweep *s, range columns) {
    return goes_backward(s) ? between(end_of(columns), s->map.all.along[ALONG_J].count)
                            : whole(columns.first);
}

static range joined(range a, range b) {
    return between(min64(a.first, b.first), max64(end_of(a), end_of(b)));
}

static range next_columns(const sweep *s, range rest, int64_t width) {
    return leading_tiles(&s->map.cuts[ALONG_J], rest, width, goes_backward(s));
}

static int group_slots(const sweep *s) {
    return s->job->options.look_ahead + 1;
}

static int flight_slots(const sweep *s) {
    return s->job->options.look_ahead + 2;
}

static int64_t oldest_group(const sweep *s) {
    return max64(s->groups_begun - group_slots(s), 0);
}

static column_group *group_at(sweep *s, int64_t number) {
    return &s->groups[number % group_slots(s)];
}

// ---- Updates ----

static step_box box_of(const sweep *s, range columns, range depth) {
    const range rows = s->map.all.along[ALONG_I];
    return (step_box){{rows_in_part(s->map.part, rows.count, columns), columns, depth}};
}

step_box steps_into(const sweep *s, range rows) {
    return (step_box){{rows, s->column, before(s, s->column)}};
}

step_box steps_from(const sweep *s, range rows) {
    return (step_box){{rows, s->open, s->column}};
}

static void apply_group(const sweep *s, const column_group *g, step_box box) {
    const piece_list *of_t = s->map.stationary == OF_B ? &s->map.resident
                             : shares_panels(&s->map)  ? &g->of_x
                                                       : &g->of_t;
    do_steps(s->job, &s->map, (step_pieces){{of_t, &g->of_x, s->sums}}, box, -1, 1);
}

static bool is_delivered(const sweep *s, range columns) {
    return common(columns, s->delivered_columns).count == columns.count;
}

static void deliver_next(sweep *s) {
    column_flight *f = &s->flights[s->delivered % flight_slots(s)];
    spread_finish(&f->exchanges[T_PANEL], &f->group->of_t);
    spread_finish(&f->exchanges[X_PANEL], &f->group->of_x);
    if (s->home)
        spread_finish(&f->exchanges[X_PANEL], s->home);
    s->delivered_columns = joined(before(s, f->columns), f->columns);
    s->delivered++;
}

static void apply_columns(sweep *s, range rows, range finished) {
    for (int64_t number = oldest_group(s); number < s->groups_begun; number++) {
        const column_group *g = group_at(s, number);
        const step_box box = {{rows, s->column, common(finished, g->columns)}};
        if (!has_steps(&s->map, box))
            continue;
        while (!is_delivered(s, box.along[ALONG_L]))
            deliver_next(s);
        apply_group(s, g, box);
    }
}

void apply_earlier_columns(sweep *s, range rows) {
    apply_columns(s, rows, before(s, s->previous));
}

void apply_latest_column(sweep *s, range rows) {
    apply_columns(s, rows, s->previous);
}

// A step of the backlog delays whatever arrives meanwhile, so it is about a millisecond's work.
// Factors that are not kept packed are packed or converted again for each, and need wider ones.
static int64_t backlog_width(const sweep *s, const column_group *g) {
    enum { STEP_ENTRIES = 100000, PACKED = 120, UNPACKED = 512, EMULATED = 4096 };
    const dist_matrix *x = s->map.matrices[OF_C];
    const int64_t rows =
        box_of(s, g->backlog, g->columns).along[ALONG_I].count / s->map.deals[ALONG_I].period;
    const int64_t least = s->map.packs                                ? PACKED
                          : s->job->options.depth > x->kernels->depth ? EMULATED
                                                                      : UNPACKED;
    return max64(STEP_ENTRIES / max64(rows, 32), least) * s->map.deals[ALONG_J].period /
           s->map.layers;
}

static bool work_off_backlog(sweep *s, column_group *g) {
    if (g->backlog.count == 0 || !is_delivered(s, g->columns))
        return false;
    const range columns = next_columns(s, g->backlog, backlog_width(s, g));
    g->backlog = after(s, columns);
    apply_group(s, g, box_of(s, columns, g->columns));
    return true;
}

static bool work_off_oldest_backlog(void *argument) {
    sweep *s = argument;
    for (int64_t number = oldest_group(s); number < s->groups_begun; number++)
        if (work_off_backlog(s, group_at(s, number)))
            return true;
    return false;
}

// ---- Columns and groups ----

static void begin_group(sweep *s) {
    const int64_t width = round_width(s->job, &s->map);
    column_group *g = group_at(s, s->groups_begun);
    while (!is_delivered(s, g->columns))
        deliver_next(s);
    while (work_off_backlog(s, g))
        continue;

    g->columns = next_columns(s, s->open, width);
    g->backlog = after(s, g->columns);
    for (int ahead = 0; ahead < s->job->options.look_ahead && g->backlog.count > 0; ahead++)
        g->backlog = after(s, next_columns(s, g->backlog, width));
    const step_box box = box_of(s, s->open, g->columns);
    g->of_x.count = g->of_t.count = 0;
    buffer_empty(&g->memory);
    lay_out_panels(&s->map, OF_A, box, &g->memory, &g->of_x);
    if (s->map.stationary != OF_B)
        lay_out_panels(&s->map, OF_B, box, &g->memory,
                       shares_panels(&s->map) ? &g->of_x : &g->of_t);
    s->groups_begun++;
}

bool sweep_next(sweep *s) {
    if (s->open.count == 0)
        return false;
    s->starts_group = s->groups_begun == 0 ||
                      common(s->open, group_at(s, s->groups_begun - 1)->columns).count == 0;
    if (s->starts_group)
        begin_group(s);
    if (s->delivered <= s->published - flight_slots(s))
        deliver_next(s);
    s->previous = s->column;
    s->column = next_columns(s, s->open, 1);
    s->open = after(s, s->column);
    s->flight = &s->flights[s->published % flight_slots(s)];
    s->flight->columns = s->column;
    s->flight->group = group_at(s, s->groups_begun - 1);
    return true;
}

void publish_column(sweep *s, const shipment *column) {
    spread_start(&s->flight->exchanges[X_PANEL], column);
    s->published++;
}

void collect_sums(sweep *s, column_exchange which, const shipment *block) {
    exchange *x = &s->flight->exchanges[which];
    if (s->map.layers > 1 || s->map.stationary != OF_C) {
        collect_start(x, block, s->sums);
        collect_finish(x);
    }
}

// ---- The diagonal tile ----

static matrix_part part_of_t(const sweep *s) {
    return goes_backward(s) ? PART_UPPER : PART_LOWER;
}

static int route_to_solvers(const void *argument, range rows, range cols, rank_set *rim) {
    const column_solvers *c = argument;
    const dist_matrix *x = c->sweep->map.matrices[OF_C];
    int64_t i = c->rows.first;
    for (int turn = 0; turn < x->row_deal.period && i < end_of(c->rows); turn++) {
        add_rank(rim, holder_in_layer(x, i, cols.first, c->layers, c->layer));
        i = end_of(block_around(x->row_deal, i));
    }
    return holder_in_layer(c->sweep->map.matrices[OF_B], rows.first, cols.first, c->layers,
                           c->layer);
}

void send_diagonal(sweep *s, const column_solvers *solvers) {
    const cuts *tiles = &s->map.cuts[ALONG_J];
    spread_start(&s->flight->exchanges[DIAGONAL],
                 &(shipment){s->column, s->column, tiles, tiles, part_of_t(s), route_to_solvers,
                             solvers, s->map.matrices[OF_B], solvers->of_t});
}

void solve_column(sweep *s, const column_solvers *solvers, bool unit_diagonal) {
    const dist_matrix *t = s->map.matrices[OF_B];
    const piece *diagonal = piece_with(solvers->of_t, s->column.first, s->column.first);
    piece_list received;
    if (!diagonal || solvers->of_t != &t->own) {
        received.count = 1;
        received.of[0] = (piece){.rows = all_of(s->column), .cols = all_of(s->column)};
        buffer_empty(&s->diagonal_memory);
        place_piece(&received.of[0], &s->diagonal_memory, t->kernels, t->transposed, false);
        spread_finish(&s->flight->exchanges[DIAGONAL], &received);
        diagonal = &received.of[0];
    }
    for (int k = 0; k < solvers->of_x->count && !s->job->rehearsing; k++) {
        const operand x = part_of(&solvers->of_x->of[k], solvers->rows, s->column);
        operand tile = part_of(diagonal, s->column, s->column);
        tile.view.conjugated = s->map.conjugates_b;
        if (!is_empty(&x.view))
            emulated_trsm(s->job->team,
                          &(triangular_system){tile, x, 1, part_of_t(s), unit_diagonal});
    }
}

// ---- The sweep ----

void sweep_open(sweep *s, role stationary) {
    dist_job *job = s->job;
    map_steps(job, &s->map, stationary);
    s->open = s->map.all.along[ALONG_J];
    s->column = (range){goes_backward(s) ? s->open.count : 0, 0};
    s->diagonal_memory = new_buffer(job);
    for (int slot = 0; slot < group_slots(s); slot++)
        s->groups[slot].memory = new_buffer(job);
    for (column_flight *f = s->flights; f < s->flights + flight_slots(s); f++)
        for (int i = 0; i < COLUMN_EXCHANGES; i++)
            f->exchanges[i] = new_exchange(job);

    s->sums = stationary == OF_C ? &s->map.resident : &s->partial_sums;
    buffer sum_memory = new_buffer(job);
    if (stationary != OF_C)
        lay_out_panels(&s->map, OF_C, s->map.all, &sum_memory, &s->partial_sums);
    for (int k = 0; k < s->partial_sums.count; k++)
        scale_piece(job, &s->partial_sums.of[k], PART_ALL, 0);
    job->spare_step = work_off_oldest_backlog;
    job->spare_argument = s;
}

void sweep_close(sweep *s) {
    s->job->spare_step = NULL;
    while (s->delivered < s->published)
        deliver_next(s);
    for (column_flight *f = s->flights; f < s->flights + flight_slots(s); f++)
        for (int i = 0; i < COLUMN_EXCHANGES; i++)
            exchange_settle(&f->exchanges[i]);
}
