// The static pipelines, on views that are not empty.
#ifndef STATIC_ROUTINES_H
#define STATIC_ROUTINES_H

#include "kernels/kernels.h"
#include "runtime/pipeline.h"

// These three emulate their large updates where the kernels can, and where that pays. The rest of
// their work is done by the static_ routine of the same name.
int64_t emulated_potrf(executor *e, const matrix *a) FOR_COMPANIONS(emulated_potrf);
void emulated_trsm(executor *e, const triangular_system *s) FOR_COMPANIONS(emulated_trsm);
void emulated_multiply(executor *e, const product *p) FOR_COMPANIONS(emulated_multiply);

// Whether emulation should beat FMA on a product of this shape. With a fixed tile size, it is
// taken wherever it can be.
bool emulation_wins(const executor *e, const kernel_table *kernels, int64_t m, int64_t n, int64_t k)
    FOR_COMPANIONS(emulation_wins);

static inline bool emulation_pays(const executor *e, const kernel_table *kernels, int64_t m,
                                  int64_t n, int64_t k) {
    return kernels->emulation && emulation_wins(e, kernels, m, n, k);
}

// A = L L^H in the lower triangle. Returns LAPACK's info.
int64_t static_potrf(executor *e, const matrix *a);

// X T^T = alpha B, unpacked.
void static_trsm(executor *e, const triangular_system *s);

// C = alpha A B^T + beta C, unpacked: chooses among the three below.
void static_multiply(executor *e, const product *p);

void static_gemm(executor *e, const product *whole);              // all of C
void static_syrk(executor *e, const product *whole, int factors); // a triangle
void static_split_k(executor *e, const product *whole); // either, if `split_k_parts` is above 1

// Instead of static_syrk. False, with nothing done, unless the factors are small.
bool update_small_triangle(executor *e, const product *p, int factors);

// static_gemm where `symmetric` is the view of A or of B, and is read only in its lower triangle.
// False, with nothing written, if the factors cannot be packed.
bool symm_packed(executor *e, const product *whole, const matrix *symmetric);

int64_t split_k_parts(const product *p, int64_t tile_size);

// The routines below that can emulate do so through the three above.

// C = alpha A B^T + beta C, for an A that is given by its lower triangle.
void static_symm(executor *e, const product *p);

// C = alpha A B^T + its mirror image + beta C, in a triangle of a C that is not transposed.
void static_syr2k(executor *e, const product *p);

// X = alpha X T^T, unpacked.
void static_trmm(executor *e, const triangular_system *s);

void static_copy(executor *e, const matrix *to, matrix_part part, const matrix *from);

// The diagonal has no zero.
void static_invert(executor *e, const matrix *l, inversion what);
// Its pipeline. False, with nothing written, if the kernels or the workspace allow no packing.
bool invert_packed(executor *e, const matrix *l, inversion what);

// P A = L U, for an A that is not transposed. A zero pivot is left in U.
void static_getrf(executor *e, const matrix *a, pivot_list pivots);
void static_swap_rows(executor *e, const matrix *a, pivot_list pivots, bool backward);

// A^-1 from those factors. `spare` is as high as A, and at least one column wide.
void static_getri(executor *e, const matrix *a, pivot_list pivots, const matrix *spare);

// A = Q R, and B = Q^H B. `taus` is a column. It and B may be empty.
typedef struct {
    matrix a, taus, b;
} qr_problem;

void static_geqrf(executor *e, const qr_problem *p);

// The same without taus. A tall A keeps only R, and Q is another with the same first columns.
void static_reduce(executor *e, const qr_problem *p);

// B = Q B or Q^H B, for the reflectors in the columns of A.
void static_ormqr(executor *e, const qr_problem *p, bool adjoint);

// Overwrites the reflectors with the first columns of Q. B is empty.
void static_orgqr(executor *e, const qr_problem *p);

// The same with wide blocks of reflectors, where emulating them pays. In the first, B is empty.
void emulated_geqrf(executor *e, const qr_problem *p);
void emulated_ormqr(executor *e, const qr_problem *p, bool adjoint);
void emulated_orgqr(executor *e, const qr_problem *p);

#endif
