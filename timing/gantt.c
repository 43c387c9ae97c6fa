// A Gantt chart of a trace, as SVG: a row for each thread or stream, and one for each rank's
// messages.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/matrix.h"
#include "svg.h"
#include "timeline.h"

enum { LEFT = 150, WIDTH = 730, TOP = 56, ROW = 22, MOST_NAMES = 24 };

// After Okabe and Ito, for readers who see few colours.
static const char *colour_of(const char *name) {
    static const char *const colours[][2] = {
        {"gemm", "#56b4e9"},  {"syrk", "#0072b2"},    {"trsm", "#e69f00"},
        {"potrf", "#d55e00"}, {"getrf", "#d55e00"},   {"geqrf", "#d55e00"},
        {"pack", "#009e73"},  {"copy", "#cc79a7"},    {"laswp", "#cc79a7"},
        {"wait", "#d9d9d9"},  {"receive", "#555555"}, {"int8 gemm", "#56b4e9"}};
    for (size_t i = 0; i < COUNT(colours); i++)
        if (strcmp(name, colours[i][0]) == 0)
            return colours[i][1];
    return "#f0e442";
}

// A receive is posted long before it arrives, so only its arrival is drawn.
static bool is_drawn(const trace_event *e) {
    return e->kind == TRACE_MESSAGE ? strcmp(e->name, "receive") == 0
                                    : e->kind != TRACE_POST && e->end_ns - e->start_ns > 100;
}

typedef struct {
    const char *name; // NULL: none yet
    double left, right;
} bar;

static void draw_bar(FILE *out, bar b, size_t row) {
    if (b.name)
        fprintf(out, "<rect x='%.1f' y='%zu' width='%.1f' height='%d' fill='%s'/>\n", LEFT + b.left,
                TOP + row * ROW, fmax(b.right - b.left, 0.4), ROW - 4, colour_of(b.name));
}

// Neighbours of one kind become one bar, and a thin one that follows a thin one is dropped. So the
// size of the file is bounded by that of the picture.
static void draw_bars(FILE *out, const run_timeline *t, lane_list *lanes) {
    const double scale = WIDTH / (double)t->duration_ns;
    bar *open = allocate(lanes->count, sizeof *open);
    for (const trace_event *e = t->events; t->count > 0 && e < t->events + t->count; e++) {
        if (!is_drawn(e))
            continue;
        const size_t row = lane_index(lanes, e);
        const bar b = {e->name,
                       scale * (double)(e->kind == TRACE_MESSAGE ? e->end_ns : e->start_ns),
                       scale * (double)e->end_ns};
        if (open[row].name &&
            (b.right - open[row].left < 0.4 ||
             (strcmp(open[row].name, b.name) == 0 && b.left - open[row].right < 0.2))) {
            open[row].right = b.right;
        } else {
            draw_bar(out, open[row], row);
            open[row] = b;
        }
    }
    for (size_t row = 0; row < lanes->count; row++)
        draw_bar(out, open[row], row);
    free(open);
}

static void draw_labels(FILE *out, const run_timeline *t, const lane_list *lanes) {
    for (size_t row = 0; row < lanes->count; row++) {
        char label[40];
        name_trace_lane(label, sizeof label, (int)(lanes->ids[row] & INT32_MAX));
        fprintf(out, "<text x='8' y='%zu'>", TOP + row * ROW + 13);
        if (lanes->ids[lanes->count - 1] >> 32U > 0)
            fprintf(out, "rank %d ", (int)(lanes->ids[row] >> 32U));
        fprintf(out, "%s</text>\n", label);
    }
    for (int tick = 0; tick <= 5; tick++)
        fprintf(out, "<text x='%d' y='%zu' text-anchor='%s'>%.3g ms</text>\n",
                LEFT + tick * WIDTH / 5, TOP + lanes->count * ROW + 14,
                tick == 5 ? "end" : "middle", 1e-6 * (double)t->duration_ns * tick / 5);
    const char *names[MOST_NAMES];
    size_t count = 0;
    for (const trace_event *e = t->events; t->count > 0 && e < t->events + t->count; e++) {
        size_t i = 0;
        while (i < count && strcmp(names[i], e->name) != 0)
            i++;
        if (i < count || !is_drawn(e) || count == MOST_NAMES)
            continue;
        names[count++] = e->name;
        fprintf(out,
                "<rect x='%zu' y='32' width='12' height='12' fill='%s'/><text x='%zu' "
                "y='42'>%s</text>\n",
                LEFT + 76 * i, colour_of(e->name), LEFT + 76 * i + 16, e->name);
    }
}

void write_gantt(const run_timeline *t, const char *title, const char *path) {
    lane_list lanes = {0};
    for (const trace_event *e = t->events; t->count > 0 && e < t->events + t->count; e++)
        if (is_drawn(e))
            lane_index(&lanes, e);
    if (lanes.count > 0)
        qsort(lanes.ids, lanes.count, sizeof *lanes.ids, by_value);
    FILE *out = open_svg("--gantt", path, LEFT + WIDTH + 10, TOP + lanes.count * ROW + 24);
    fprintf(out, "<text x='%d' y='20' font-size='14'>%s</text>\n", LEFT, title);
    draw_bars(out, t, &lanes);
    draw_labels(out, t, &lanes);
    close_svg("--gantt", path, out);
    free(lanes.ids);
}
