// What the pictures share: a white canvas in a file. `option` names the file in an error.
#ifndef TIMING_SVG_H
#define TIMING_SVG_H

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "driver/support.h"

static inline FILE *open_svg(const char *option, const char *path, size_t width, size_t height) {
    FILE *out = fopen(path, "we");
    if (!out)
        die("%s %s: %s", option, path, strerror(errno));
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%zu' height='%zu' "
            "font-family='sans-serif' font-size='12'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            width, height);
    return out;
}

static inline void close_svg(const char *option, const char *path, FILE *out) {
    fputs("</svg>\n", out);
    if (ferror(out) || fclose(out) != 0)
        die("%s %s: %s", option, path, strerror(errno));
}

#endif
