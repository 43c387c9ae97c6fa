// Plots the CSV of timing/cluster/run, from the standard input. Usage: draw TITLE SVG
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/support.h"
#include "model/plot.h"

int main(int argc, char **argv) {
    enum { RANKS, LAYOUT, GRID, SECONDS, TFLOPS, FIELDS };
    char line[256];
    if (argc != 3)
        die("give a title and a file");
    plot p = {argv[1], "ranks", .y_label = "Tflop/s"};
    while (fgets(line, sizeof line, stdin)) {
        char *fields[FIELDS];
        char *rest = line;
        for (int i = 0; i < FIELDS; i++)
            fields[i] = strsep(&rest, ",");
        if (fields[TFLOPS])
            add_point(&p, fields[LAYOUT], strtod(fields[RANKS], NULL),
                      strtod(fields[TFLOPS], NULL));
    }
    write_plot(&p, argv[2]);
    free(p.points);
    return 0;
}
