// A program that knows nothing of tilelib, and loads its LAPACK as an interpreter does: with
// RTLD_LOCAL. It takes each routine from the whole process if it is there, as a plug-in's calls
// would.
#include <alloca.h>
#include <math.h>
#include <string.h>

#include "driver/support.h"
#include "kernels/symbol.h"

enum { N = 201 };

typedef const void *in;

static any_routine *stock_routine(const char *symbol) {
    void *library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    any_routine *routine = library ? routine_in(library, symbol) : NULL;
    if (!routine)
        die("there is no %s", symbol);
    return routine;
}

static any_routine *routine_named(const char *symbol) {
    any_routine *stock = stock_routine(symbol);
    any_routine *global = routine_in(RTLD_DEFAULT, symbol);
    return global ? global : stock;
}

static int refused_argument;

__attribute__((visibility("default"))) void xerbla_(const char *name, const int *position,
                                                    size_t length);
void xerbla_(const char *name, const int *position, size_t length) {
    refused_argument = length >= 5 && name[0] == 'D' ? *position : -1;
}

static double a[N * N], vectors[N * N], image[N * N], values[N], work[64 * N];

static int factor(int lda, int lwork) {
    int info = 0;
    ((void (*)(in, in, double *, in, double *, double *, in, int *))routine_named("dgeqrf_"))(
        &(int){N}, &(int){N}, image, &lda, values, work, &lwork, &info);
    return info;
}

static double dot_of_columns(const double *x, int i, const double *y, int j) {
    double sum = 0;
    for (int k = 0; k < N; k++)
        sum += x[k + i * N] * y[k + j * N];
    return sum;
}

// The stock dorgqr must make of the reflectors of A a Q with Q' Q = I and Q' A = R.
static void check_reflectors(void) {
    const int n = N;
    int info = 0;
    double *q = memcpy(vectors, image, sizeof image);
    ((void (*)(in, in, in, double *, in, in, double *, in, int *))stock_routine("dorgqr_"))(
        &n, &n, &n, q, &n, values, work, &(int){64 * N}, &info);
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            if (info != 0 || !(fabs(dot_of_columns(q, i, q, j) - (i == j)) < 1e-13) ||
                !(fabs(dot_of_columns(q, i, a, j) - (i <= j ? image[i + j * N] : 0)) < 1e-12))
                die("Q and R are wrong at (%d, %d)", i, j);
}

// C callers leave out the lengths of the flags, and keep their own data where those would be. The
// guard lies at the end of the frame, next to the arguments.
static void refuse_without_lengths(int guard_count) {
    volatile size_t *guard = alloca((size_t)guard_count * sizeof *guard);
    for (int i = 0; i < guard_count; i++)
        guard[i] = SIZE_MAX;
    ((void (*)(in, in, in, in, in, in, in, in, in, double *, in))routine_named("dtrsm_"))(
        "L", "L", "N", "N", &(int){-1}, &(int){N}, &(double){1}, a, &(int){N}, image, &(int){N});
    for (int i = 0; i < guard_count; i++)
        if (guard[i] != SIZE_MAX || refused_argument != 5)
            die("a call without lengths changed the stack, or was not refused");
}

int main(void) {
    const int n = N;
    uint64_t random = 1;
    int info = 0;
    for (int j = 0; j < N; j++)
        for (int i = j; i < N; i++)
            a[i + j * N] = a[j + i * N] = random_signed(&random);
    memcpy(vectors, a, sizeof a);
    ((void (*)(in, in, in, double *, in, double *, double *, in, int *, size_t,
               size_t))routine_named("dsyev_"))("V", "L", &n, vectors, &n, values, work,
                                                &(int){64 * N}, &info, 1, 1);
    ((void (*)(in, in, in, in, in, in, in, in, in, in, in, double *, in, size_t,
               size_t))routine_named("dgemm_"))("N", "N", &n, &n, &n, &(double){1}, a, &n, vectors,
                                                &n, &(double){0}, image, &n, 1, 1);
    for (int i = 0; i < N * N; i++)
        if (info != 0 || !(fabs(image[i] - values[i / N] * vectors[i]) < 1e-12))
            die("A V is not V D");

    memcpy(image, a, sizeof a);
    if (factor(N, -1) != 0 || !(work[0] >= N) || factor(N, (int)work[0]) != 0 ||
        refused_argument != 0)
        die("the workspace query gives %g", work[0]);
    check_reflectors();
    if (factor(N - 1, N) != -4 || refused_argument != 4)
        die("xerbla got %d for a short lda", refused_argument);
    refuse_without_lengths(2 * refused_argument);
    return 0;
}
