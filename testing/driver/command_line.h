// The command line that both drivers share.
#ifndef DRIVER_COMMAND_LINE_H
#define DRIVER_COMMAND_LINE_H

#include "driver/routines.h"

// An option of one driver alone.
typedef struct {
    parameter spec;
    value_list values;
    bool is_on; // of a switch
} driver_option;

typedef struct {
    const char *name, *summary, *examples;
    driver_option *options;
    size_t option_count;
} driver;

typedef struct {
    const routine *routines[MOST_ROUTINES];
    size_t routine_count;
    value_list lists[PARAMETERS]; // as given; empty if not
    bool csv;
    enum { TO_RUN, FOR_HELP, FOR_VERSION } wish;
} request;

// The parameters that apply to a routine: its own, and those of all.
uint64_t parameters_of(const routine *r);

// Free the request in either case. What follows --help or --version is not read.
bool parse_command_line(const driver *d, int argc, char **argv, request *q, failure *why);
void request_free(request *q);

// The same, but it answers --help and --version, and dies on bad input.
request read_command_line(const driver *d, int argc, char **argv);

// Reads the option that the arguments start with, which is one of the driver's own if `q` is NULL.
// Returns how many more arguments it took.
int read_option(request *q, const driver *d, char **arguments);
void print_option(const parameter *p);

#endif
