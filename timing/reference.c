#include "reference.h"

#include <stdio.h>
#include <string.h>

fortran_routine *reference_symbol(const reference *library, const char *symbol) {
    return routine_in(library->handle, symbol);
}

static void identify_openblas(reference *library) {
    char *(*config)(void) = (char *(*)(void))reference_symbol(library, "openblas_get_config");
    char *(*core)(void) = (char *(*)(void))reference_symbol(library, "openblas_get_corename");
    char version[24] = "";
    if (!config || !core)
        return;
    if (strstr(config(), "USE64BITINT"))
        die("--ref %s: it takes 64-bit integers; use a build with 32-bit ones", library->path);
    sscanf(config(), "OpenBLAS %23s", version);
    snprintf(library->name, sizeof library->name, "OpenBLAS-%s-%s", version, core());
    library->set_threads = (void (*)(int))reference_symbol(library, "openblas_set_num_threads");
}

// The layout of MKLVersion.
typedef struct {
    int major, minor, update, patch;
    const char *status, *build, *processor, *platform;
} mkl_version;

static void identify_mkl(reference *library) {
    void (*get_version)(mkl_version *) =
        (void (*)(mkl_version *))reference_symbol(library, "MKL_Get_Version");
    mkl_version version = {0};
    if (!get_version)
        return;
    get_version(&version);
    const char *processor = version.processor ? version.processor : "";
    const char *kernel = strstr(processor, "AVX-512") ? "AVX512"
                         : strstr(processor, "AVX2")  ? "AVX2"
                                                      : "generic";
    snprintf(library->name, sizeof library->name, "MKL-%d.%d-%s", version.major, version.update,
             kernel);
    library->set_threads = (void (*)(int))reference_symbol(library, "MKL_Set_Num_Threads");
    library->uses_openmp = true; // through a library that it loads later
}

static reference open_library(const char *path, int binding) {
    reference library = {.path = path, .handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | binding)};
    if (!library.handle)
        die("--ref: %s", dlerror());
    snprintf(library.name, sizeof library.name, "%s", basename(path));
    return library;
}

// Deep binding keeps its LAPACK on its own BLAS, not on the OpenBLAS that checks the residuals.
reference reference_load(const char *path) {
    reference library = open_library(path, RTLD_DEEPBIND);
    library.uses_openmp = reference_symbol(&library, "omp_get_max_threads") != NULL;
    identify_openblas(&library);
    identify_mkl(&library);
    return library;
}

// It must share the driver's MPI, so it also gets the driver's first BLAS, which LD_PRELOAD can
// set.
reference reference_load_scalapack(const char *path) {
    reference library = open_library(path, 0);
    if (!reference_symbol(&library, "Cblacs_gridinit"))
        die("--ref %s: a distributed routine needs a ScaLAPACK, such as libscalapack-openmpi.so",
            path);
    Dl_info first;
    if (!dladdr(dlsym(RTLD_DEFAULT, "dgemm_"), &first))
        return library;
    const reference blas = reference_load(first.dli_fname);
    snprintf(library.name, sizeof library.name, "ScaLAPACK/%.80s", blas.name);
    library.set_threads = blas.set_threads;
    return library;
}

fortran_routine *reference_routine(const reference *library, const routine *r) {
    char symbol[32];
    if (r->peer_stem)
        snprintf(symbol, sizeof symbol, "%c%s_", letter_of_precision(r->precision), r->peer_stem);
    else
        snprintf(symbol, sizeof symbol, "%s_", r->name);
    fortran_routine *function = reference_symbol(library, symbol);
    if (!function)
        die("--ref %s: it has no %s", library->path, symbol);
    return function;
}
