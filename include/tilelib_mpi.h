/* tilelib across MPI ranks. Link with `pkg-config --libs tilelib-mpi`.
 *
 * A call that takes a lib_comm is collective unless it says otherwise: every rank makes it, with
 * the same flags, scalars and matrices, and every rank gets the same result. Results are those of
 * tilelib.h, with `comm` not counted; an argument that differs between ranks is a bad one. Only a
 * NULL `comm` cannot be agreed on: it returns LIB_ERR_MPI at once.
 *
 * Only the calling thread calls MPI, so MPI_THREAD_FUNNELED is enough. */
#ifndef TILELIB_MPI_H
#define TILELIB_MPI_H

#include <mpi.h>

#include "tilelib_task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Ranks ---- */

/* A private copy of an MPI communicator, with the context that this rank computes on. One call at a
 * time may use it. */
typedef struct lib_comm lib_comm;

/* Collective over `ranks`. `ctx` may be NULL, and must outlive the result. If its thread count is
 * automatic, ranks that share CPUs divide them. */
LIB_API int lib_comm_create(lib_context *ctx, MPI_Comm ranks, lib_comm **comm);

/* Also allowed after MPI_Finalize. Does nothing to NULL. */
LIB_API void lib_comm_destroy(lib_comm *comm);

typedef enum { LIB_VARIANT_AUTO, LIB_A_STATIONARY, LIB_B_STATIONARY, LIB_C_STATIONARY } lib_variant;
typedef enum { LIB_TREE_BINOMIAL, LIB_TREE_FLAT, LIB_TREE_CHAIN } lib_tree;
typedef enum { LIB_MESSAGE_PER_PANEL, LIB_MESSAGE_PER_TILE } lib_messages;
typedef enum { LIB_SHARE_PANELS, LIB_SHARE_SLICES } lib_sharing;
typedef enum { LIB_DIAGONAL_REDUCED, LIB_DIAGONAL_REPLICATED } lib_diagonal;

enum { LIB_MAX_LAYERS = 16, LIB_MAX_LOOK_AHEAD = 4, LIB_NO_LOOK_AHEAD = -1 };

/* How the routines communicate. All zeros is the default, which needs no tuning. */
typedef struct {
    lib_variant variant;   /* the matrix of pgemm or psyrk that does not move */
    lib_tree tree;         /* of broadcasts and reductions */
    lib_messages messages; /* per panel: tiles with the same source and targets travel together */
    lib_sharing sharing;   /* layers take whole panels in turn, or a slice of each */
    lib_diagonal diagonal; /* Cholesky factors a diagonal tile on its rank, or on every layer */
    int look_ahead;        /* updates whose panels are in flight; or LIB_NO_LOOK_AHEAD */
    int depth;             /* panels are gathered until an update is this deep */
} lib_comm_options;

/* NULL restores the defaults. */
LIB_API int lib_comm_set_options(lib_comm *comm, const lib_comm_options *options);

typedef struct {
    int64_t bytes, messages; /* of matrix entries that this rank has sent, in all calls */
    int threads;             /* the most that a call may use on this rank */
    int layers;              /* that the latest routine ran on */
    lib_variant variant;     /* that it took */
} lib_comm_report;

/* Not collective. All zeros for NULL. */
LIB_API lib_comm_report lib_comm_get_report(const lib_comm *comm);

/* ---- Messages as tasks ---- */

/* These insert a task that reads or writes up to 2^30 bytes at `data`, and is complete when its
 * message is. They are not collective. The k-th send to a rank meets that rank's k-th receive from
 * this one, which must be as long. There is no deadlock if all ranks follow one loop and skip what
 * is not theirs. No other call may use `comm` until the wait ends. Results are lib_task_insert's.
 *
 * A cancelled send passes its code on: the receive fails with it, and later messages may too. */
LIB_API int lib_task_send(lib_tasks *tasks, lib_comm *comm, const void *data, size_t bytes,
                          int rank);
LIB_API int lib_task_receive(lib_tasks *tasks, lib_comm *comm, void *data, size_t bytes, int rank);

/* ---- Layouts ---- */

typedef enum {
    LIB_LAYOUT_AUTO, /* of the next three, the one that should send least and fits in memory */
    LIB_LAYOUT_2D,   /* block-cyclic on p x q ranks, as in ScaLAPACK */
    LIB_LAYOUT_25D,  /* stored as 2D on p x (q c) ranks, and updated by c layers of p x q */
    LIB_LAYOUT_SBC,  /* symmetric block-cyclic on r (r - 1) / 2 ranks, for the largest such r */
    LIB_LAYOUT_ROWS  /* one block of whole rows a rank; all other fields are ignored */
} lib_layout_kind;

/* Where the tiles of a matrix go. The library chooses the grid and the tile where they are 0. Ranks
 * beyond the grid own nothing, but make the calls. */
typedef struct {
    lib_layout_kind kind;
    int symmetric;            /* nonzero: choose for Cholesky and solves, not for products */
    int p, q, c;              /* the grid; SBC ignores it, and reports r x r x 1 */
    int first_row, first_col; /* the place of tile (0, 0): ScaLAPACK's RSRC and CSRC */
    int column_major;         /* nonzero: ranks fill the grid column by column */
    int64_t mb, nb;           /* rows and columns of a tile */
} lib_layout;

/* ---- Matrices ---- */

/* A matrix of one precision over the ranks of one lib_comm, of up to 2^31 - 1 rows and columns. The
 * matrices of a call may all have different layouts. */
typedef struct lib_smatrix lib_smatrix;
typedef struct lib_dmatrix lib_dmatrix;
typedef struct lib_cmatrix lib_cmatrix;
typedef struct lib_zmatrix lib_zmatrix;

/* An m x n matrix of zeros. A NULL layout is all zeros. On failure *a is NULL. */
LIB_API int lib_smatrix_create(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                               lib_smatrix **a);
LIB_API int lib_dmatrix_create(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                               lib_dmatrix **a);
LIB_API int lib_cmatrix_create(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                               lib_cmatrix **a);
LIB_API int lib_zmatrix_create(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                               lib_zmatrix **a);

/* A matrix on the caller's ScaLAPACK-style local arrays, which are used in place. The layout must
 * give p, q, mb and nb, and be neither SBC nor ROWS. `local` may be NULL on a rank that owns
 * nothing. */
LIB_API int lib_smatrix_wrap(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                             float *local, int64_t lld, lib_smatrix **a);
LIB_API int lib_dmatrix_wrap(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                             double *local, int64_t lld, lib_dmatrix **a);
LIB_API int lib_cmatrix_wrap(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                             lib_complex_float *local, int64_t lld, lib_cmatrix **a);
LIB_API int lib_zmatrix_wrap(lib_comm *comm, const lib_layout *layout, int64_t m, int64_t n,
                             lib_complex_double *local, int64_t lld, lib_zmatrix **a);

/* The m x n block of `a` from the 0-based entry (i, j), on the same memory. */
LIB_API int lib_smatrix_view(lib_comm *comm, lib_smatrix *a, int64_t i, int64_t j, int64_t m,
                             int64_t n, lib_smatrix **view);
LIB_API int lib_dmatrix_view(lib_comm *comm, lib_dmatrix *a, int64_t i, int64_t j, int64_t m,
                             int64_t n, lib_dmatrix **view);
LIB_API int lib_cmatrix_view(lib_comm *comm, lib_cmatrix *a, int64_t i, int64_t j, int64_t m,
                             int64_t n, lib_cmatrix **view);
LIB_API int lib_zmatrix_view(lib_comm *comm, lib_zmatrix *a, int64_t i, int64_t j, int64_t m,
                             int64_t n, lib_zmatrix **view);

/* Not collective. Frees the entries only if matrix_create made them. Does nothing to NULL. */
LIB_API void lib_smatrix_destroy(lib_smatrix *a);
LIB_API void lib_dmatrix_destroy(lib_dmatrix *a);
LIB_API void lib_cmatrix_destroy(lib_cmatrix *a);
LIB_API void lib_zmatrix_destroy(lib_zmatrix *a);

/* Not collective. The layout with all its choices made; all zeros for NULL. */
LIB_API lib_layout lib_smatrix_layout(const lib_smatrix *a);
LIB_API lib_layout lib_dmatrix_layout(const lib_dmatrix *a);
LIB_API lib_layout lib_cmatrix_layout(const lib_cmatrix *a);
LIB_API lib_layout lib_zmatrix_layout(const lib_zmatrix *a);

/* Gets the rows x cols tile whose first entry is the 0-based (i, j) of the matrix. */
typedef void lib_stile_visitor(void *user, int64_t i, int64_t j, int64_t rows, int64_t cols,
                               float *tile, int64_t ld);
typedef void lib_dtile_visitor(void *user, int64_t i, int64_t j, int64_t rows, int64_t cols,
                               double *tile, int64_t ld);
typedef void lib_ctile_visitor(void *user, int64_t i, int64_t j, int64_t rows, int64_t cols,
                               lib_complex_float *tile, int64_t ld);
typedef void lib_ztile_visitor(void *user, int64_t i, int64_t j, int64_t rows, int64_t cols,
                               lib_complex_double *tile, int64_t ld);

/* Not collective. Calls `visit` on each tile that this rank owns, to fill it or to read it. Here
 * `a` is argument 1. */
LIB_API int lib_smatrix_visit(lib_smatrix *a, lib_stile_visitor *visit, void *user);
LIB_API int lib_dmatrix_visit(lib_dmatrix *a, lib_dtile_visitor *visit, void *user);
LIB_API int lib_cmatrix_visit(lib_cmatrix *a, lib_ctile_visitor *visit, void *user);
LIB_API int lib_zmatrix_visit(lib_zmatrix *a, lib_ztile_visitor *visit, void *user);

/* Copy a whole column-major array on rank `root` to `a`, and back. Other ranks may pass NULL. */
LIB_API int lib_smatrix_scatter(lib_comm *comm, int root, const float *array, int64_t ld,
                                lib_smatrix *a);
LIB_API int lib_dmatrix_scatter(lib_comm *comm, int root, const double *array, int64_t ld,
                                lib_dmatrix *a);
LIB_API int lib_cmatrix_scatter(lib_comm *comm, int root, const lib_complex_float *array,
                                int64_t ld, lib_cmatrix *a);
LIB_API int lib_zmatrix_scatter(lib_comm *comm, int root, const lib_complex_double *array,
                                int64_t ld, lib_zmatrix *a);

LIB_API int lib_smatrix_gather(lib_comm *comm, int root, float *array, int64_t ld,
                               const lib_smatrix *a);
LIB_API int lib_dmatrix_gather(lib_comm *comm, int root, double *array, int64_t ld,
                               const lib_dmatrix *a);
LIB_API int lib_cmatrix_gather(lib_comm *comm, int root, lib_complex_float *array, int64_t ld,
                               const lib_cmatrix *a);
LIB_API int lib_zmatrix_gather(lib_comm *comm, int root, lib_complex_double *array, int64_t ld,
                               const lib_zmatrix *a);

/* Copies between two matrices of one size. */
LIB_API int lib_smatrix_redistribute(lib_comm *comm, const lib_smatrix *from, lib_smatrix *to);
LIB_API int lib_dmatrix_redistribute(lib_comm *comm, const lib_dmatrix *from, lib_dmatrix *to);
LIB_API int lib_cmatrix_redistribute(lib_comm *comm, const lib_cmatrix *from, lib_cmatrix *to);
LIB_API int lib_zmatrix_redistribute(lib_comm *comm, const lib_zmatrix *from, lib_zmatrix *to);

/* ---- Routines ----
 * Each does what its namesake in tilelib.h does, with the sizes taken from the matrices. A matrix
 * whose size does not fit the earlier ones is the bad argument. */

LIB_API int lib_psgemm(lib_comm *comm, char transa, char transb, float alpha, const lib_smatrix *a,
                       const lib_smatrix *b, float beta, lib_smatrix *c);
LIB_API int lib_pdgemm(lib_comm *comm, char transa, char transb, double alpha, const lib_dmatrix *a,
                       const lib_dmatrix *b, double beta, lib_dmatrix *c);
LIB_API int lib_pcgemm(lib_comm *comm, char transa, char transb, lib_complex_float alpha,
                       const lib_cmatrix *a, const lib_cmatrix *b, lib_complex_float beta,
                       lib_cmatrix *c);
LIB_API int lib_pzgemm(lib_comm *comm, char transa, char transb, lib_complex_double alpha,
                       const lib_zmatrix *a, const lib_zmatrix *b, lib_complex_double beta,
                       lib_zmatrix *c);

LIB_API int lib_pssyrk(lib_comm *comm, char uplo, char trans, float alpha, const lib_smatrix *a,
                       float beta, lib_smatrix *c);
LIB_API int lib_pdsyrk(lib_comm *comm, char uplo, char trans, double alpha, const lib_dmatrix *a,
                       double beta, lib_dmatrix *c);
LIB_API int lib_pcsyrk(lib_comm *comm, char uplo, char trans, lib_complex_float alpha,
                       const lib_cmatrix *a, lib_complex_float beta, lib_cmatrix *c);
LIB_API int lib_pzsyrk(lib_comm *comm, char uplo, char trans, lib_complex_double alpha,
                       const lib_zmatrix *a, lib_complex_double beta, lib_zmatrix *c);
LIB_API int lib_pcherk(lib_comm *comm, char uplo, char trans, float alpha, const lib_cmatrix *a,
                       float beta, lib_cmatrix *c);
LIB_API int lib_pzherk(lib_comm *comm, char uplo, char trans, double alpha, const lib_zmatrix *a,
                       double beta, lib_zmatrix *c);

LIB_API int lib_pstrsm(lib_comm *comm, char side, char uplo, char transa, char diag, float alpha,
                       const lib_smatrix *a, lib_smatrix *b);
LIB_API int lib_pdtrsm(lib_comm *comm, char side, char uplo, char transa, char diag, double alpha,
                       const lib_dmatrix *a, lib_dmatrix *b);
LIB_API int lib_pctrsm(lib_comm *comm, char side, char uplo, char transa, char diag,
                       lib_complex_float alpha, const lib_cmatrix *a, lib_cmatrix *b);
LIB_API int lib_pztrsm(lib_comm *comm, char side, char uplo, char transa, char diag,
                       lib_complex_double alpha, const lib_zmatrix *a, lib_zmatrix *b);

LIB_API int lib_pspotrf(lib_comm *comm, char uplo, lib_smatrix *a);
LIB_API int lib_pdpotrf(lib_comm *comm, char uplo, lib_dmatrix *a);
LIB_API int lib_pcpotrf(lib_comm *comm, char uplo, lib_cmatrix *a);
LIB_API int lib_pzpotrf(lib_comm *comm, char uplo, lib_zmatrix *a);

LIB_API int lib_pspotrs(lib_comm *comm, char uplo, const lib_smatrix *a, lib_smatrix *b);
LIB_API int lib_pdpotrs(lib_comm *comm, char uplo, const lib_dmatrix *a, lib_dmatrix *b);
LIB_API int lib_pcpotrs(lib_comm *comm, char uplo, const lib_cmatrix *a, lib_cmatrix *b);
LIB_API int lib_pzpotrs(lib_comm *comm, char uplo, const lib_zmatrix *a, lib_zmatrix *b);

LIB_API int lib_psposv(lib_comm *comm, char uplo, lib_smatrix *a, lib_smatrix *b);
LIB_API int lib_pdposv(lib_comm *comm, char uplo, lib_dmatrix *a, lib_dmatrix *b);
LIB_API int lib_pcposv(lib_comm *comm, char uplo, lib_cmatrix *a, lib_cmatrix *b);
LIB_API int lib_pzposv(lib_comm *comm, char uplo, lib_zmatrix *a, lib_zmatrix *b);

/* The largest entry in size (`norm` 'M'), the 1-norm ('1' or 'O'), the infinity norm ('I') or the
 * Frobenius norm ('F' or 'E') of A; NaN if an entry is. lansy and lanhe read only the `uplo`
 * triangle of A. */
LIB_API int lib_pslange(lib_comm *comm, char norm, const lib_smatrix *a, float *value);
LIB_API int lib_pdlange(lib_comm *comm, char norm, const lib_dmatrix *a, double *value);
LIB_API int lib_pclange(lib_comm *comm, char norm, const lib_cmatrix *a, float *value);
LIB_API int lib_pzlange(lib_comm *comm, char norm, const lib_zmatrix *a, double *value);

LIB_API int lib_pslansy(lib_comm *comm, char norm, char uplo, const lib_smatrix *a, float *value);
LIB_API int lib_pdlansy(lib_comm *comm, char norm, char uplo, const lib_dmatrix *a, double *value);
LIB_API int lib_pclansy(lib_comm *comm, char norm, char uplo, const lib_cmatrix *a, float *value);
LIB_API int lib_pzlansy(lib_comm *comm, char norm, char uplo, const lib_zmatrix *a, double *value);
LIB_API int lib_pclanhe(lib_comm *comm, char norm, char uplo, const lib_cmatrix *a, float *value);
LIB_API int lib_pzlanhe(lib_comm *comm, char norm, char uplo, const lib_zmatrix *a, double *value);

/* ---- Matrix powers ---- */

/* A banded or stencil matrix, held by its diagonals, with the rows of a ghost zone. */
typedef struct lib_sstencil lib_sstencil;
typedef struct lib_dstencil lib_dstencil;
typedef struct lib_cstencil lib_cstencil;
typedef struct lib_zstencil lib_zstencil;

/* The n x n matrix with A(i, i + offsets[d]) = diagonals(i, d), for the n x count matrix
 * `diagonals`, which is in LIB_LAYOUT_ROWS and is copied. Entries that would fall outside A are not
 * used.
 *
 * Each rank keeps enough of its neighbours' rows for `ghost_steps` products an exchange: 1 is the
 * classical form of powers, and s the replicated one. */
LIB_API int lib_sstencil_create(lib_comm *comm, const lib_smatrix *diagonals,
                                const int64_t *offsets, int ghost_steps, lib_sstencil **a);
LIB_API int lib_dstencil_create(lib_comm *comm, const lib_dmatrix *diagonals,
                                const int64_t *offsets, int ghost_steps, lib_dstencil **a);
LIB_API int lib_cstencil_create(lib_comm *comm, const lib_cmatrix *diagonals,
                                const int64_t *offsets, int ghost_steps, lib_cstencil **a);
LIB_API int lib_zstencil_create(lib_comm *comm, const lib_zmatrix *diagonals,
                                const int64_t *offsets, int ghost_steps, lib_zstencil **a);

/* Not collective. Does nothing to NULL. */
LIB_API void lib_sstencil_destroy(lib_sstencil *a);
LIB_API void lib_dstencil_destroy(lib_dstencil *a);
LIB_API void lib_cstencil_destroy(lib_cstencil *a);
LIB_API void lib_zstencil_destroy(lib_zstencil *a);

/* Given x in the first column of the n x (s + 1) matrix V, completes V = [x, A x, ..., A^s x]. V is
 * in LIB_LAYOUT_ROWS. The bits do not depend on the form or the ranks. */
LIB_API int lib_pspowers(lib_comm *comm, const lib_sstencil *a, lib_smatrix *v);
LIB_API int lib_pdpowers(lib_comm *comm, const lib_dstencil *a, lib_dmatrix *v);
LIB_API int lib_pcpowers(lib_comm *comm, const lib_cstencil *a, lib_cmatrix *v);
LIB_API int lib_pzpowers(lib_comm *comm, const lib_zstencil *a, lib_zmatrix *v);

#ifdef __cplusplus
}
#endif

#endif
