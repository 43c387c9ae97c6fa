#include "driver/table.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "driver/support.h"

void table_text(table *t, const char *heading, int width, const char *text) {
    const size_t size = strlen(text) + 1;
    const int least = (int)strlen(heading);
    t->cells[t->columns++] =
        (cell){heading, width > least ? width : least, memcpy(allocate(size, 1), text, size), true};
}

void table_number(table *t, const char *heading, int width, const char *format, ...) {
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    table_text(t, heading, width, text);
    t->cells[t->columns - 1].is_text = false;
}

// RFC 4180. A leading apostrophe keeps a spreadsheet from taking a file name for a formula.
static void print_csv_text(FILE *out, const char *text) {
    const bool formula = *text && strchr("=+-@\t\r", *text);
    const char *quote = formula || strpbrk(text, ",\"\r\n") ? "\"" : "";
    fprintf(out, "%s%s", quote, formula ? "'" : "");
    for (; *text; text++)
        fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputs(quote, out);
}

static void print_row(const table *t, bool headings) {
    for (const cell *c = t->cells; c < t->cells + t->columns; c++) {
        const char *text = headings ? c->heading : c->text;
        const bool last = c == t->cells + t->columns - 1;
        if (!t->csv)
            fprintf(t->out, "%*s", !c->is_text ? c->width : last ? 0 : -c->width, text);
        else if (c->is_text)
            print_csv_text(t->out, text);
        else
            fputs(text, t->out);
        fputs(last ? "\n" : t->csv ? "," : " ", t->out);
    }
}

void table_end_row(table *t) {
    if (t->out && !t->started)
        print_row(t, true);
    if (t->out)
        print_row(t, false);
    t->started = true;
    while (t->columns > 0)
        free(t->cells[--t->columns].text);
    if (t->out && fflush(t->out) != 0)
        die("cannot write the results: %s", strerror(errno));
}
