#include "kernels/int8/int8.h"

static bool prepare(void) {
    return tiles_prepare();
}

const emulation_kernels EMULATION = {prepare, KERNEL(sample), KERNEL(convert), KERNEL(update)};
