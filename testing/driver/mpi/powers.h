// The row of the matrix powers, which have no serial namesake.
#ifndef DRIVER_MPI_POWERS_H
#define DRIVER_MPI_POWERS_H

#include "driver/routines.h"

extern const routine powers_routine;

#endif
