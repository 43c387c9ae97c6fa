// Lines of positive values, as SVG. The horizontal axis is logarithmic.
#ifndef MODEL_PLOT_H
#define MODEL_PLOT_H

#include <stddef.h>

typedef struct {
    char line[24];
    double x, y;
} plot_point;

typedef struct {
    const char *title, *x_label, *y_label;
    plot_point *points;
    size_t count;
} plot;

void add_point(plot *p, const char *line, double x, double y);

// Dies if the file cannot be written.
void write_plot(const plot *p, const char *path);

#endif
