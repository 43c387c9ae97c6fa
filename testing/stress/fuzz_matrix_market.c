// Any bytes give a finite matrix with the symmetry that they declare, or a reason with a line.
#include <stdlib.h>
#include <string.h>

#include "driver/matrix_market.h"
#include "stress/fuzz.h"

// A few bytes can ask for all the memory there is, so the machine is made to look small.
// NOLINTBEGIN(bugprone-reserved-identifier)
double __wrap_physical_memory_bytes(void);
double __wrap_physical_memory_bytes(void) {
    return 1 << 14;
}
// NOLINTEND(bugprone-reserved-identifier)

static void check_matrix(const dense *a, const char *banner) {
    const bool hermitian = strcasestr(banner, "hermitian");
    const double sign = strcasestr(banner, "skew") ? -1 : 1;
    const bool is_mirrored = hermitian || strcasestr(banner, "symmetric");
    assert(a->rows >= 0 && a->cols >= 0 && a->ld >= a->rows);
    assert(!is_mirrored || a->rows == a->cols);
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            const number x = get(a, i, j);
            assert(isfinite(creal(x)) && isfinite(cimag(x)));
            assert(!is_mirrored || get(a, j, i) == sign * (hermitian ? conj(x) : x));
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = memcpy(allocate(size + 1, 1), data, size);
    FILE *file = fmemopen(text, size, "r");
    dense a;
    failure why;
    assert(file);
    const bool is_read = read_matrix_market(file, &a, &why);
    fclose(file);
    if (is_read) {
        char *banner = strchr(text, '%');
        check_matrix(&a, strsep(&banner, "\r\n"));
    } else {
        assert(!a.entries && strncmp(why.text, "line ", 5) == 0);
    }
    dense_free(&a);
    free(text);
    return 0;
}
