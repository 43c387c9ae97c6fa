#include "kernels/elementwise.h"

#include "kernels/matrix.h"

// An addend is laid out as C is: both are transposed, or neither.
void TYPED(accumulate)(const matrix *c, matrix_part part, coefficient beta, const matrix *addend) {
    matrix stored = c->transposed ? transpose(*c) : *c;
    matrix_part stored_part = c->transposed ? transpose_part(part) : part;

    for (int64_t j = 0; j < stored.cols; j++) {
        range rows = rows_in_part(stored_part, stored.rows, (range){j, 1});
        scalar *to = (scalar *)stored.data + j * stored.ld;
        const scalar *from = addend ? (const scalar *)addend->data + j * addend->ld : NULL;
        for (int64_t i = rows.first; i < rows.first + rows.count; i++) {
            scalar scaled = beta == 0 ? 0 : beta * to[i];
            to[i] = from ? scaled + from[i] : scaled;
        }
    }
}

void TYPED(add_products)(const matrix *y, const matrix *a, const matrix *x) {
    scalar *sums = (scalar *)y->data;
    const scalar *left = (const scalar *)a->data;
    const scalar *right = (const scalar *)x->data;
    for (int64_t i = 0; i < y->rows; i++)
        sums[i] += left[i] * right[i];
}

void TYPED(divide)(const triangular_system *s) {
    scalar pivot = s->unit_diagonal ? 1 : *(const scalar *)s->t.view.data;
    scalar *x = (scalar *)s->x.view.data;
    int64_t stride = row_stride(&s->x.view);
    for (int64_t i = 0; i < s->x.view.rows; i++)
        x[i * stride] = s->alpha * x[i * stride] / pivot;
}
