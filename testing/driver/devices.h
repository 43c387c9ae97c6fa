// Operands in pinned or device memory. The drivers reach CUDA through libtilelib_cuda, so they run
// without it.
#ifndef DRIVER_DEVICES_H
#define DRIVER_DEVICES_H

#include "driver/routines.h"
#include "tilelib_cuda.h"

// A context on the devices in a word such as 0+1. Operands go to the first.
int open_devices(const char *word, lib_context **ctx);

// These do nothing to a problem in pageable memory. The first also sends the operands.
void place_operands(problem *copy);
void free_placed_operands(problem *copy);
void send_operand(const problem *copy, int x);
void fetch_operands(const problem *copy);

// With the placed operands as its own.
problem as_placed(const problem *copy);

void await_device(void);

#endif
