// Chooses the kernels at run time.
#ifndef KERNELS_SELECT_H
#define KERNELS_SELECT_H

#include "kernels/kernels.h"

// The kernels of one instruction set, a table for each precision.
typedef struct kernel_set {
    const char *name;
    bool (*can_run)(void);
    const kernel_table *tables[4]; // s, d, c, z
    bool only_by_name;
} kernel_set;

#define IN_EACH_PRECISION(prefix, name)                                                            \
    prefix s_##name, prefix d_##name, prefix c_##name, prefix z_##name

extern const kernel_table IN_EACH_PRECISION(, avx512_kernels), IN_EACH_PRECISION(, avx2_kernels),
    IN_EACH_PRECISION(, avx512_emulating_kernels), IN_EACH_PRECISION(, avx2_emulating_kernels),
    IN_EACH_PRECISION(, openblas_kernels);

// Finds the set of that name, or for "auto" the fastest that can run. Returns 0,
// LIB_ERR_SETTING for an unknown name, or LIB_ERR_KERNEL_UNAVAILABLE.
int select_kernels(const char *name, const kernel_set **set);

#endif
