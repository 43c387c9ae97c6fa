#include "driver/devices.h"

#include <stdlib.h>

#include "gpu/accelerator.h"

enum { COPY_ANY_WAY = 4 }; // cudaMemcpyDefault

static fortran_routine *cuda(const char *name) {
    void *library = dlopen(CUDA_LIBRARY, RTLD_NOW | RTLD_NOLOAD);
    fortran_routine *function = library ? routine_in(library, name) : NULL;
    if (!function)
        die("CUDA has no %s", name);
    return function;
}

static void must(int status) {
    if (status != 0)
        die("CUDA fails with error %d%s", status, status == 2 ? ": the operands do not fit" : "");
}

int open_devices(const char *word, lib_context **ctx) {
    int devices[LONGEST_WORD] = {0};
    int count = 0;
    for (const char *rest = word; rest; count++) {
        char *end = NULL;
        const long device = strtol(rest, &end, 10);
        if (end == rest || device < 0 || device > 9999 || (*end != '+' && *end != 0))
            die("--device: '%s' is not like 0 or 0+1", word);
        devices[count] = (int)device;
        rest = *end ? end + 1 : NULL;
    }
    const int info = lib_context_create_on_devices(count, devices, ctx);
    if (info == -2)
        die("--device: '%s' names a device twice", word);
    if (info == 0)
        must(((int (*)(int))cuda("cudaSetDevice"))(devices[0]));
    return info;
}

void await_device(void) {
    static int (*synchronize)(void);
    synchronize = synchronize ? synchronize : (int (*)(void))cuda("cudaDeviceSynchronize");
    must(synchronize());
}

// From pageable memory, cudaMemcpy may return before the data has arrived.
static void copy_bytes(void *to, const void *from, size_t bytes) {
    must(((int (*)(void *, const void *, size_t, int))cuda("cudaMemcpy"))(to, from, bytes,
                                                                          COPY_ANY_WAY));
    await_device();
}

void send_operand(const problem *copy, int x) {
    if (copy->placed[x])
        copy_bytes(copy->placed[x], copy->x[x].entries, dense_bytes(&copy->x[x]));
}

void fetch_operands(const problem *copy) {
    for (int x = 0; x < OPERANDS; x++)
        if (copy->placed[x])
            copy_bytes(copy->x[x].entries, copy->placed[x], dense_bytes(&copy->x[x]));
}

void place_operands(problem *copy) {
    for (int x = 0; x < OPERANDS && copy->memory != IN_PAGEABLE; x++) {
        const size_t bytes = dense_bytes(&copy->x[x]);
        if (bytes > 0)
            must(((int (*)(void **, size_t))cuda(copy->memory == IN_DEVICE
                                                     ? "cudaMalloc"
                                                     : "cudaMallocHost"))(&copy->placed[x], bytes));
        send_operand(copy, x);
    }
}

void free_placed_operands(problem *copy) {
    for (int x = 0; x < OPERANDS; x++)
        if (copy->placed[x])
            must(((int (*)(void *))cuda(copy->memory == IN_DEVICE ? "cudaFree" : "cudaFreeHost"))(
                copy->placed[x]));
}

problem as_placed(const problem *copy) {
    problem moved = *copy;
    for (int x = 0; x < OPERANDS; x++)
        moved.x[x].entries = copy->placed[x] ? copy->placed[x] : copy->x[x].entries;
    return moved;
}
