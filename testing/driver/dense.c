#include "driver/dense.h"

#include <stdlib.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

// OpenBLAS's complex gemv reads one entry past its vector, which LAPACK may take from a row. So the
// checks and the references need a column to spare. ASan still guards it from all other code.
static void *allocate_entries(const dense *a) {
    const size_t spare = a->precision & COMPLEX ? (size_t)a->ld * entry_bytes(a->precision) : 0;
    char *entries = allocate(dense_bytes(a) + spare, 1);
#if defined(__SANITIZE_ADDRESS__)
    ASAN_POISON_MEMORY_REGION(entries + dense_bytes(a), spare);
#endif
    return entries;
}

static dense padded_zeros(precision p, int64_t rows, int64_t cols, int64_t pad) {
    dense a = {.rows = rows, .cols = cols, .ld = (rows > 0 ? rows : 1) + pad, .precision = p};
    a.entries = allocate_entries(&a);
    return a;
}

dense dense_new(precision p, int64_t rows, int64_t cols, int64_t pad) {
    const dense a = padded_zeros(p, rows, cols, pad);
    for (int64_t i = 0; i < a.ld * cols; i++)
        put(&a, i, 0, POISON);
    return a;
}

dense dense_zeros(precision p, int64_t rows, int64_t cols) {
    return padded_zeros(p, rows, cols, 0);
}

dense dense_identity(precision p, int64_t rows, int64_t cols) {
    const dense a = dense_zeros(p, rows, cols);
    for (int64_t j = 0; j < rows && j < cols; j++)
        put(&a, j, j, 1);
    return a;
}

dense dense_triangle(const dense *a, char uplo, int64_t rows, int64_t cols) {
    const dense t = dense_zeros(a->precision, rows, cols);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            if (in_triangle(uplo, i, j))
                put(&t, i, j, get(a, i, j));
    return t;
}

dense dense_clone(const dense *a) {
    dense copy = *a;
    copy.as_generated = true;
    if (a->entries)
        copy.entries = memcpy(allocate_entries(a), a->entries, dense_bytes(a));
    return copy;
}

dense dense_converted(const dense *a, precision p) {
    const dense copy = dense_zeros(p, a->rows, a->cols);
    dense_copy(&copy, a);
    return copy;
}

void dense_free(dense *a) {
    free(a->entries);
    a->entries = NULL;
}

void dense_copy(const dense *to, const dense *from) {
    for (int64_t j = 0; j < to->cols; j++)
        for (int64_t i = 0; i < to->rows; i++)
            put(to, i, j, get(from, i, j));
}
