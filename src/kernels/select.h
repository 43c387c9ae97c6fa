// Chooses the kernels at run time.
#ifndef KERNELS_SELECT_H
#define KERNELS_SELECT_H

#include "kernels/kernels.h"

// The kernels of one instruction set, a table for each precision.
typedef struct kernel_set {
    const char *name;
    bool (*can_run)(void);
    const kernel_table *d_table;
    bool only_by_name;
} kernel_set;

extern const kernel_table d_avx512_kernels, d_avx2_kernels, d_openblas_kernels;
extern const kernel_table d_avx512_emulating_kernels, d_avx2_emulating_kernels;

// Finds the set of that name, or for "auto" the fastest that can run. Returns 0,
// LIB_ERR_SETTING for an unknown name, or LIB_ERR_KERNEL_UNAVAILABLE.
int select_kernels(const char *name, const kernel_set **set);

#endif
