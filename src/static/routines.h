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
bool emulation_pays(const executor *e, const kernel_table *kernels, int64_t m, int64_t n, int64_t k,
                    int moduli) FOR_COMPANIONS(emulation_pays);

// Most data takes this many.
enum { USUAL_MODULI = 15 };

// A = L L^T in the lower triangle. Returns LAPACK's info.
int64_t static_potrf(executor *e, const matrix *a);

// X T^T = alpha B, unpacked.
void static_trsm(executor *e, const triangular_system *s);

// C = alpha A B^T + beta C, unpacked: chooses among the three below.
void static_multiply(executor *e, const product *p);

void static_gemm(executor *e, const product *whole);    // all of C
void static_syrk(executor *e, const product *whole);    // a triangle
void static_split_k(executor *e, const product *whole); // either, if `split_k_parts` is above 1

int64_t split_k_parts(const product *p, int64_t tile_size);

#endif
