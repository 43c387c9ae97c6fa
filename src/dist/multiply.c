// SUMMA (van de Geijn and Watts) with look-ahead, for any stationary matrix and any number of
// layers. A round takes a run of the index that the stationary matrix lacks. The other two matrices
// move: a factor is spread before the round, and C is collected after it.
#include "dist/alone.h"
#include "dist/blocks.h"
#include "dist/routines.h"
#include "dist/steps.h"

typedef struct {
    dist_job *job;
    step_map map;
    exchange flights[MOST_LOOK_AHEAD + 1][INDICES]; // a ring of rounds
    piece_list panels[INDICES];
    buffer panel_memory;
} summa;

static exchange *flight(summa *s, int64_t round, role r) {
    return &s->flights[round % (s->job->options.look_ahead + 1)][r];
}

static bool is_spread(const summa *s, role factor) {
    return factor != s->map.stationary && !(factor == OF_B && shares_panels(&s->map));
}

// Moves the box on to the next round. False after the last.
static bool advance(const summa *s, step_box *box) {
    const role index = s->map.stationary;
    const range rest = between(end_of(box->along[index]), s->map.all.along[index].count);
    box->along[index] =
        leading_tiles(&s->map.cuts[index], rest, round_width(s->job, &s->map), false);
    return rest.count > 0;
}

static void send_factors(summa *s, int64_t round, step_box box) {
    for (role r = OF_B; r < OF_C; r++)
        if (is_spread(s, r)) {
            const shipment panel = shipment_for(&s->map, r, box);
            spread_start(flight(s, round, r), &panel);
        }
}

static step_pieces gather_panels(summa *s, int64_t round, step_box box) {
    step_pieces pieces;
    buffer_empty(&s->panel_memory);
    s->panels[OF_A].count = s->panels[OF_B].count = s->panels[OF_C].count = 0;
    for (role r = OF_B; r <= OF_C; r++) {
        piece_list *panels = &s->panels[r == OF_B && shares_panels(&s->map) ? OF_A : r];
        pieces.of[r] = r == s->map.stationary ? &s->map.resident : panels;
        if (r != s->map.stationary)
            lay_out_panels(&s->map, r, box, &s->panel_memory, panels);
    }
    for (role r = OF_B; r < OF_C; r++)
        if (is_spread(s, r))
            spread_finish(flight(s, round, r), &s->panels[r]);
    for (int k = 0; k < s->panels[OF_C].count; k++)
        scale_piece(s->job, &s->panels[OF_C].of[k], s->map.part, 0);
    return pieces;
}

static void run_rounds(summa *s, coefficient alpha, coefficient beta) {
    const int look_ahead = s->job->options.look_ahead;
    step_box box = s->map.all;
    box.along[s->map.stationary] = whole(0);
    step_box ahead = box;
    int64_t sent = 0;
    for (int64_t round = 0; advance(s, &box); round++) {
        while (sent <= round + look_ahead && advance(s, &ahead))
            send_factors(s, sent++, ahead);
        const step_pieces pieces = gather_panels(s, round, box);
        do_steps(s->job, &s->map, pieces, box, alpha, round == 0 ? beta : 1);
        if (s->map.stationary != OF_C) {
            const shipment sums = shipment_for(&s->map, OF_C, box);
            collect_finish(flight(s, round, OF_C));
            collect_start(flight(s, round, OF_C), &sums, pieces.of[OF_C]);
        }
    }
    for (int round = 0; round <= look_ahead; round++)
        collect_finish(flight(s, round, OF_C));
}

static role stationary_for(dist_job *job, step_map *map) {
    const role asked = job->options.stationary;
    if (map->part == PART_LOWER)
        return asked == ANY_ROLE ? cheapest_stationary(job, map, 1U << OF_A)
                                 : (role)max64(asked, OF_A);
    return asked == ANY_ROLE ? cheapest_stationary(job, map, 1U << OF_A | 1U << OF_B) : asked;
}

void dist_multiply(dist_job *job, const dist_product *p) {
    if (multiply_alone(job, p))
        return;
    forget_buffers(job);
    summa s = {job,
               {.matrices = {p->b, p->a, p->c},
                .part = p->part,
                .conjugates_a = p->conjugates_a,
                .conjugates_b = p->conjugates_b},
               .panel_memory = new_buffer(job)};
    for (int round = 0; round <= job->options.look_ahead; round++)
        for (role r = OF_B; r <= OF_C; r++)
            s.flights[round][r] = new_exchange(job);
    map_steps(job, &s.map, stationary_for(job, &s.map));
    const role stationary = s.map.stationary;
    const shipment across_layers = shipment_for(&s.map, stationary, s.map.all);
    const int ranks = owners_of(across_layers.of);

    if (stationary != OF_C) {
        dist_scale(job, p->c, p->part, p->beta);
        if (s.map.layers > 1)
            spread_all(job, &across_layers, &s.map.resident, ranks);
    }
    run_rounds(&s, p->alpha, stationary == OF_C ? p->beta : 1);
    if (stationary == OF_C && s.map.layers > 1)
        collect_all(job, &across_layers, &s.map.resident, ranks);
    for (int round = 0; round <= job->options.look_ahead; round++)
        for (role r = OF_B; r <= OF_C; r++)
            exchange_settle(&s.flights[round][r]);
}
