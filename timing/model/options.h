// The command line of tilelib-model.
#ifndef MODEL_OPTIONS_H
#define MODEL_OPTIONS_H

#include "driver/command_line.h"

// Those before WEIGHTS take lists, of which every combination is run.
typedef enum {
    TILES,
    ORDER,
    NB,
    WORKERS,
    RANKS,
    BANDWIDTH,
    LATENCY,
    GFLOPS,
    MEMORY,
    WORDS,
    WEIGHTS,
    SHARED,
    CSV,
    SVG,
    OPTIONS
} option_id;

typedef enum { BOUNDS, SCHEDULE, PLAN } model_command;

typedef struct {
    model_command command;
    const char *routine;
    driver_option *options;
} model_request;

// Exits after --help, and dies of bad input.
model_request read_model_request(int argc, char **argv);

#endif
