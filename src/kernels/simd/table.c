#include "kernels/simd/table.h"
#include "kernels/select.h"

const kernel_table KERNEL(kernels) = {.name = ISA_NAME, SIMD_KERNELS};
