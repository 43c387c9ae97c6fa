// X T^T = alpha B, by tile columns of X. If X has many rows, it stays and T comes to it. If it has
// few, T stays: the ranks of each tile row of T keep partial sums, which are collected in their
// turn.
#include "dist/alone.h"
#include "dist/sweep.h"

// Partial sums of more rows than this would be larger than a rank's share of T.
static bool sums_fit(const dist_system *system) {
    const dist_matrix *t = system->t;
    return system->x->rows * (t->pattern.p + t->pattern.q * t->pattern.c) <= t->rows;
}

void dist_trsm(dist_job *job, const dist_system *system) {
    if (solve_alone(job, system))
        return;
    const dist_matrix *x = system->x;
    const range rows = whole(x->rows);
    sweep s = {job,
               {.matrices = {system->t, x, x},
                .order = system->part == PART_LOWER ? L_BEFORE_J : L_AFTER_J,
                .conjugates_b = system->conjugates_t},
               .home = NULL};
    const column_solvers owners = {&s, rows, 1, 0, &x->own, &system->t->own};
    forget_buffers(job);
    dist_scale(job, x, PART_ALL, system->alpha);
    sweep_open(&s, sums_fit(system) ? cheapest_stationary(job, &s.map, 1U << OF_B) : OF_C);
    while (sweep_next(&s)) {
        const shipment t_panel = shipment_for(&s.map, OF_B, steps_from(&s, rows));
        const shipment x_panel = shipment_for(&s.map, OF_A, steps_from(&s, rows));
        const shipment sums = shipment_for(&s.map, OF_C, steps_into(&s, rows));
        send_diagonal(&s, &owners);
        if (s.map.stationary != OF_B)
            spread_start(&s.flight->exchanges[T_PANEL], &t_panel);
        // B(:,j) -= X(:,done) T(j,done)^T
        apply_earlier_columns(&s, rows);
        apply_latest_column(&s, rows);
        collect_sums(&s, SUMS, &sums);
        // X(:,j) = B(:,j) T(j,j)^-T
        solve_column(&s, &owners, system->unit_diagonal);
        publish_column(&s, &x_panel);
    }
    sweep_close(&s);
}
