#include "model/plot.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "svg.h"

enum { LEFT = 70, TOP = 40, WIDTH = 520, HEIGHT = 280 };

void add_point(plot *p, const char *line, double x, double y) {
    if (!(x > 0 && y >= 0 && isfinite(x) && isfinite(y)))
        return;
    p->points = room_for_one_more(p->points, p->count, sizeof *p->points);
    p->points[p->count] = (plot_point){"", x, y};
    snprintf(p->points[p->count++].line, sizeof p->points->line, "%s", line);
}

static void write_text(FILE *out, double x, double y, const char *attributes, const char *text) {
    fprintf(out, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c == '<' || *c == '&' || *c == '>')
            fprintf(out, "&#%d;", *c);
        else
            fputc(*c < ' ' ? ' ' : *c, out);
    fputs("</text>\n", out);
}

typedef struct {
    double least_x, most_x, most_y;
} extent;

static double across(extent e, double x) {
    return LEFT +
           (e.most_x > e.least_x ? log(x / e.least_x) / log(e.most_x / e.least_x) : 0.5) * WIDTH;
}

static double down(extent e, double y) {
    return TOP + (1 - y / e.most_y) * HEIGHT;
}

// The vertical ticks are 1, 2 or 5 times a power of ten. The horizontal ones are the points.
static extent draw_axes(FILE *out, const plot *p) {
    extent e = {(double)INFINITY, 0, 1e-300};
    char label[32];
    for (size_t i = 0; i < p->count; i++)
        e = (extent){fmin(e.least_x, p->points[i].x), fmax(e.most_x, p->points[i].x),
                     fmax(e.most_y, p->points[i].y)};
    const double power = pow(10, floor(log10(e.most_y / 3)));
    const double step = power * (e.most_y / power > 14 ? 5 : e.most_y / power > 7 ? 2 : 1);
    const int ticks = (int)ceil(e.most_y / step);
    e.most_y = ticks * step;
    for (int tick = 0; tick <= ticks; tick++) {
        snprintf(label, sizeof label, "%g", tick * step);
        fprintf(out, "<path d='M%d %.1fh%d' stroke='#ddd'/>\n", LEFT, down(e, tick * step), WIDTH);
        write_text(out, LEFT - 8, down(e, tick * step) + 4, "text-anchor='end'", label);
    }
    double last = -100;
    for (size_t i = 0; i < p->count; i++) {
        if (across(e, p->points[i].x) < last + 28)
            continue;
        last = across(e, p->points[i].x);
        snprintf(label, sizeof label, "%g", p->points[i].x);
        write_text(out, last, TOP + HEIGHT + 18, "text-anchor='middle'", label);
    }
    write_text(out, LEFT, 22, "font-size='14'", p->title);
    write_text(out, LEFT + WIDTH / 2.0, TOP + HEIGHT + 38, "text-anchor='middle'", p->x_label);
    write_text(out, -TOP - HEIGHT / 2.0, 18, "text-anchor='middle' transform='rotate(-90)'",
               p->y_label);
    return e;
}

static void draw_line(FILE *out, const plot *p, extent e, const char *line, size_t number) {
    static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#777",
                                          "#d55e00", "#cc79a7", "#56b4e9"};
    const bool is_dashed =
        strcmp(line, "auto") == 0 || strcmp(line, "bound") == 0; // they hide others
    const char *colour = is_dashed ? "#000" : colours[number % COUNT(colours)];
    fprintf(out,
            "<g stroke='%s' fill='%s' stroke-width='2' stroke-dasharray='%s'><polyline fill='none' "
            "points='",
            colour, colour, is_dashed ? "3 5" : "none");
    for (int pass = 0; pass < 2; pass++) {
        for (const plot_point *at = p->points; at < p->points + p->count; at++)
            if (strcmp(at->line, line) == 0)
                fprintf(out,
                        pass == 0 ? "%.1f,%.1f "
                                  : "<circle stroke='none' r='3' cx='%.1f' cy='%.1f'/>",
                        across(e, at->x), down(e, at->y));
        fputs(pass == 0 ? "'/>\n" : "\n", out);
    }
    fprintf(out, "<path d='M%d %zuh20'/></g>\n", LEFT + WIDTH + 16, TOP + 20 * number);
    write_text(out, LEFT + WIDTH + 42, (double)(TOP + 20 * number + 4), "", line);
}

void write_plot(const plot *p, const char *path) {
    if (p->count == 0)
        die("--svg: there is nothing to plot");
    FILE *out = open_svg("--svg", path, LEFT + WIDTH + 130, TOP + HEIGHT + 50);
    const extent e = draw_axes(out, p);
    for (size_t i = 0, lines = 0; i < p->count; i++) {
        size_t first = 0;
        while (strcmp(p->points[first].line, p->points[i].line) != 0)
            first++;
        if (first == i)
            draw_line(out, p, e, p->points[i].line, lines++);
    }
    close_svg("--svg", path, out);
}
