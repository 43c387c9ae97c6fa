// Another BLAS and LAPACK, loaded at run time to be timed beside ours.
#ifndef TIMING_REFERENCE_H
#define TIMING_REFERENCE_H

#include "driver/routines.h"

typedef struct {
    const char *path;
    void *handle;
    char name[96];            // with its version and kernel, where it tells them
    void (*set_threads)(int); // NULL if there is no known way
    bool uses_openmp;
} reference;

// These die if the library or the routine is not there.
reference reference_load(const char *path);
reference reference_load_scalapack(const char *path);
fortran_routine *reference_routine(const reference *library, const routine *r);

// NULL if the library has no such symbol.
fortran_routine *reference_symbol(const reference *library, const char *symbol);

#endif
