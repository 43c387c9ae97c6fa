// Prints rows as they come: aligned, or as CSV.
#ifndef DRIVER_TABLE_H
#define DRIVER_TABLE_H

#include <stdbool.h>
#include <stdio.h>

enum { MOST_COLUMNS = 64 };

typedef struct {
    const char *heading;
    int width;
    char *text;
    bool is_text; // rather than a number
} cell;

typedef struct {
    FILE *out; // NULL: the rows are dropped
    bool csv, started;
    int columns;
    cell cells[MOST_COLUMNS];
} table;

// Add a cell to the row. Every row has the same columns; the headings come with the first.
void table_text(table *t, const char *heading, int width, const char *text);
void table_number(table *t, const char *heading, int width, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

void table_end_row(table *t);

#endif
