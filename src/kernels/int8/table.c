#include "kernels/simd/table.h"
#include "kernels/int8/int8.h"
#include "kernels/select.h"

static bool prepare(void) {
    return tiles_prepare();
}

static const emulation_kernels emulation = {prepare, KERNEL(sample), KERNEL(convert),
                                            KERNEL(update)};

const kernel_table KERNEL(emulating_kernels) = {
    .name = EMULATION_NAME, .emulation = &emulation, SIMD_KERNELS};
