// Loads the shared library, calls it and unloads it, a hundred times, from a thread with a small
// stack. It links nothing else, so that OpenBLAS comes and goes too. Usage: unload LIBRARY
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/support.h"
#include "tilelib.h"

enum { N = 200, RHS = 50 };

// Solves 4 I x = 8.
static bool solves(void *library, int64_t nrhs) {
    static double a[N * N];
    static double b[N * RHS];
    __typeof__(lib_dposv) *posv = NULL;
    void *symbol = dlsym(library, "lib_dposv");
    memcpy(&posv, &symbol, sizeof symbol);
    for (int i = 0; i < N * N; i++)
        a[i] = i % (N + 1) == 0 ? 4 : 0;
    for (int i = 0; i < N * RHS; i++)
        b[i] = 8;
    return posv(NULL, 'U', N, nrhs, a, N, b, N) == 0 && b[N * nrhs - 1] == 2;
}

static void *load_and_unload(void *path) {
    for (int round = 0; round < 100; round++) {
        void *library = dlopen(path, RTLD_NOW);
        if (!library)
            die("%s", dlerror());
        if (!solves(library, round % 2 ? 1 : RHS))
            die("wrong result");
        dlclose(library);
    }
    return NULL;
}

int main(int argc, char **argv) {
    pthread_attr_t small_stack;
    pthread_t thread;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, (size_t)256 << 10U);
    if (argc != 2 || pthread_create(&thread, &small_stack, load_and_unload, argv[1]) != 0)
        die("usage: unload LIBRARY");
    pthread_join(thread, NULL);
    if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) || threads_in_process() != 1)
        die("the library or a thread is still there");
    return 0;
}
