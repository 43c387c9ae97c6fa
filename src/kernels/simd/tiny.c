// Cholesky, LU and the inverse of a matrix so small that filling vectors would take longer than
// scalar arithmetic does. Each declines a pivot that needs care, having written nothing to the
// matrix. The order `n` is always a constant.
#include "kernels/simd/simd.h"

typedef bool tiny_routine(const matrix *a, pivot_list pivots, int n);

INLINE bool at_constant_order(tiny_routine *routine, const matrix *a, pivot_list pivots) {
    switch (a->rows) {
    case 1:
        return routine(a, pivots, 1);
    case 2:
        return routine(a, pivots, 2);
    case 3:
        return routine(a, pivots, 3);
    case 4:
        return routine(a, pivots, 4);
    case 5:
        return routine(a, pivots, 5);
    case 6:
        return TINY_ORDER >= 6 && routine(a, pivots, 6);
    default:
        return routine(a, pivots, TINY_ORDER);
    }
}

// Row by row, as L D L^H: `scaled` is L D, and `unit` is L. The rounding is that of `factor`.
INLINE bool factor_square(const matrix *a, pivot_list none, int n) {
    (void)none;
    scalar *data = (scalar *)a->data;
    const int64_t down = row_stride(a);
    const int64_t across = col_stride(a);
    scalar scaled[TINY_ORDER][TINY_ORDER];
    scalar unit[TINY_ORDER][TINY_ORDER];
    real pivots[TINY_ORDER];
    UNROLL
    for (int i = 0; i < n; i++) {
        UNROLL
        for (int j = 0; j <= i; j++) {
            scaled[i][j] = data[i * down + j * across];
            UNROLL
            for (int l = 0; l < j; l++)
                scaled[i][j] -= times(unit[i][l], conjugate_of(scaled[j][l]));
            if (j < i)
                unit[i][j] = scaled[i][j] / pivots[j];
        }
        pivots[i] = real_part(scaled[i][i]);
        if (!(pivots[i] >= REAL_LIMIT(MIN)))
            return false;
    }
    UNROLL
    for (int j = 0; j < n; j++) {
        const real root = square_root(pivots[j]);
        data[j * (down + across)] = root;
        UNROLL
        for (int i = j + 1; i < n; i++)
            data[i * down + j * across] = scaled[i][j] * (1 / root);
    }
    return true;
}

bool KERNEL(factor_tiny)(const matrix *a) {
    return at_constant_order(factor_square, a, (pivot_list){0});
}

// Right-looking.
INLINE bool eliminate_square(const matrix *a, pivot_list pivots, int n) {
    scalar *data = (scalar *)a->data;
    const int64_t ld = a->ld;
    scalar rows[TINY_ORDER][TINY_ORDER];
    UNROLL
    for (int j = 0; j < n; j++) {
        UNROLL
        for (int i = 0; i < n; i++)
            rows[i][j] = data[i + j * ld];
    }
    UNROLL
    for (int j = 0; j < n; j++) {
        pivot_candidate best = {-1, j};
        UNROLL
        for (int i = j; i < n; i++)
            consider_pivot(&best, rows[i][j], i);
        pivots.rows[j] = pivots.base + best.row;
        UNROLL
        for (int l = 0; l < n; l++) {
            const scalar kept = rows[best.row][l];
            rows[best.row][l] = rows[j][l];
            rows[j][l] = kept;
        }
        if (rows[j][j] == 0 || !has_safe_reciprocal(rows[j][j]))
            return false;
        const scalar reciprocal = reciprocal_of(rows[j][j]);
        UNROLL
        for (int i = j + 1; i < n; i++) {
            rows[i][j] = times(rows[i][j], reciprocal);
            UNROLL
            for (int l = j + 1; l < n; l++)
                rows[i][l] = multiply_add(-rows[j][l], rows[i][j], rows[i][l]);
        }
    }
    UNROLL
    for (int j = 0; j < n; j++) {
        UNROLL
        for (int i = 0; i < n; i++)
            data[i + j * ld] = rows[i][j];
    }
    return true;
}

bool KERNEL(eliminate_tiny)(const matrix *a, pivot_list pivots) {
    return at_constant_order(eliminate_square, a, pivots);
}

// By rows of the inverse: X = U^-1 L^-1 P.
INLINE bool invert_square(const matrix *a, pivot_list pivots, int n) {
    scalar *data = (scalar *)a->data;
    const int64_t ld = a->ld;
    scalar x[TINY_ORDER][TINY_ORDER];
    scalar reciprocals[TINY_ORDER];
    scalar *columns[TINY_ORDER];
    UNROLL
    for (int j = 0; j < n; j++) {
        if (!has_safe_reciprocal(data[j + j * ld]))
            return false;
        reciprocals[j] = reciprocal_of(data[j + j * ld]);
        columns[j] = data + j * ld;
    }
    UNROLL
    for (int i = 0; i < n; i++) {
        UNROLL
        for (int j = 0; j < n; j++) {
            scalar rest = i == j ? 1 : 0;
            UNROLL
            for (int l = i; l < j; l++)
                rest = multiply_add(-x[i][l], data[l + j * ld], rest);
            x[i][j] = j < i ? 0 : times(rest, reciprocals[j]);
        }
        UNROLL
        for (int j = n - 2; j >= 0; j--) {
            UNROLL
            for (int l = n - 1; l > j; l--)
                x[i][j] = multiply_add(-x[i][l], data[l + j * ld], x[i][j]);
        }
    }
    UNROLL
    for (int j = 0; j < n; j++) {
        scalar *kept = columns[pivots.rows[j] - pivots.base];
        columns[pivots.rows[j] - pivots.base] = columns[j];
        columns[j] = kept;
    }
    UNROLL
    for (int j = 0; j < n; j++) {
        UNROLL
        for (int i = 0; i < n; i++)
            columns[j][i] = x[i][j];
    }
    return true;
}

bool KERNEL(invert_tiny)(const matrix *a, pivot_list pivots) {
    return a->rows <= TINY_ORDER && at_constant_order(invert_square, a, pivots);
}
