// Contexts on GPUs. Their library is loaded here, and stays: CUDA does not bear unloading.
#include "api/call.h"
#include "gpu/accelerator.h"
#include "kernels/symbol.h"
#include "static/routines.h"

static bool are_devices(int count, const int devices[]) {
    for (int i = 0; i < count; i++)
        for (int other = 0; other <= i; other++)
            if (!devices || devices[i] < 0 || (other < i && devices[other] == devices[i]))
                return false;
    return true;
}

int lib_context_create_on_devices(int count, const int devices[], lib_context **ctx) {
    if (ctx)
        *ctx = NULL;
    if (count < 1 || count > LIB_MAX_DEVICES)
        return -1;
    if (!are_devices(count, devices) || !ctx)
        return ctx ? -2 : -3;
    void *library = dlopen(CUDA_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    accelerator_opener *open_devices =
        library ? (accelerator_opener *)routine_in(library, OPEN_ACCELERATOR) : NULL;
    if (!open_devices)
        return LIB_ERR_NO_CUDA;
    int info = lib_context_create(ctx);
    info = info ? info : open_devices(count, devices, static_copy, &(*ctx)->accelerator);
    if (info != 0) {
        lib_context_destroy(*ctx);
        *ctx = NULL;
    }
    return info;
}

int lib_context_set_stream(lib_context *ctx, int device, struct CUstream_st *stream) {
    accelerator *devices = resolve_context(ctx)->accelerator;
    return devices ? devices->set_stream(devices, device, stream) : LIB_ERR_SETTING;
}

int lib_context_set_device_cap(lib_context *ctx, size_t bytes) {
    accelerator *devices = resolve_context(ctx)->accelerator;
    if (devices)
        devices->set_cap(devices, bytes);
    return devices ? 0 : LIB_ERR_SETTING;
}

int64_t lib_context_device_flops(lib_context *ctx) {
    const accelerator *devices = resolve_context(ctx)->accelerator;
    return devices ? devices->flops : 0;
}
