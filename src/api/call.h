// What every entry point does before and after its pipeline.
#ifndef API_CALL_H
#define API_CALL_H

#include "api/traced.h"
#include "gpu/accelerator.h"
#include "kernels/matrix.h"
#include "kernels/select.h"
#include "runtime/clock.h"
#include "runtime/execute.h"
#include "runtime/trace.h"

typedef struct {
    team_executor team;
    const kernel_set *kernels;
    bool verbose;
    int64_t started_ns;
} library_call;

// `ctx`, or the default context for NULL.
lib_context *resolve_context(lib_context *ctx) FOR_COMPANIONS(resolve_context);

// Reads the settings, once for the whole call. Returns 0, or what is wrong with them.
static inline int call_begin(library_call *call, lib_context *ctx) {
    ctx = resolve_context(ctx);
    const int threads = ctx->settings.threads;
    const int verbose = ctx->settings.verbose;
    const int normwise = ctx->settings.normwise;
    // Field by field: GCC would build a literal elsewhere, and stall on copying it.
    executor *e = &call->team.base;
    e->execute = execute_on_team;
    e->reschedule = ctx->settings.reschedule;
    e->accelerator = ctx->accelerator;
    e->tile_size = ctx->settings.tile_size;
    e->normwise = normwise > 0;
    e->emulated_flops = e->device_flops = 0;
    e->moduli = 0;
    e->between_steps = (errand){0};
    call->team.ctx = ctx;
    call->team.threads = threads;
    call->team.most_workers = 1;
    call->team.seat = 0;
    call->team.cap = ctx->settings.workspace_cap;
    call->kernels = ctx->settings.kernels;
    call->verbose = verbose > 0;
    call->started_ns = call->verbose ? clock_nanoseconds() : 0;
    if (!call->kernels)
        return ctx->settings.kernel_error;
    if (is_tracing())
        call->kernels = traced_kernels(call->kernels);
    return (int)min64(min64(min64(threads, verbose), min64(normwise, call->team.base.tile_size)),
                      0);
}

// Prints the line of TILELIB_VERBOSE. The format gives the routine and its arguments.
void call_report(const library_call *call, int info, const char *format, ...)
    FOR_COMPANIONS(call_report) __attribute__((format(printf, 3, 4)));

// Fails the task that would be inserted next. Returns `info`, or -1 if none may be inserted now.
struct lib_tasks;
int refuse_task(struct lib_tasks *tasks, int info) FOR_COMPANIONS(refuse_task);

// Views do not tell inputs from outputs. No pipeline writes to an input.
static inline void *without_const(const void *input) {
    union {
        const void *given;
        void *taken;
    } pointer = {input};
    return pointer.taken;
}

static inline pivot_list pivots_in(const int64_t *ipiv, int64_t count) {
    return (pivot_list){without_const(ipiv), count, 1, 0};
}

// Flags are ASCII in any locale. `letter` is upper case.
static inline bool is_flag(char flag, char letter) {
    return (flag & ~0x20) == letter;
}

static inline bool is_uplo(char flag) {
    return is_flag(flag, 'L') || is_flag(flag, 'U');
}

static inline bool is_trans(char flag) {
    return is_flag(flag, 'N') || is_flag(flag, 'T') || is_flag(flag, 'C');
}

// NO_NORM for a bad flag.
static inline norm_kind kind_of_norm(char norm, bool symmetric) {
    if (is_flag(norm, 'M'))
        return LARGEST;
    if (norm == '1' || is_flag(norm, 'O'))
        return COLUMN_SUMS;
    if (is_flag(norm, 'I'))
        return symmetric ? COLUMN_SUMS : ROW_SUMS;
    return is_flag(norm, 'F') || is_flag(norm, 'E') ? SQUARES : NO_NORM;
}

// The info for the leading arguments, given whether each is good.
static inline int first_bad(int count, const bool good[]) {
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        if (!good[i])
            return -(i + 1);
    return 0;
}

// Checks an array and its leading dimension, which are arguments `position` and `position` + 1.
// An array that the call does not touch may be NULL. No array is larger than the address space.
static inline int check_array(int position, const void *data, int64_t rows, int64_t cols,
                              int64_t ld, size_t element_size, bool touched) {
    ptrdiff_t bytes = 0;
    touched = touched && rows > 0 && cols > 0;
    if (touched && !data)
        return -position;
    if (ld < max64(rows, 1) || (touched && (__builtin_mul_overflow(ld, cols, &bytes) ||
                                            __builtin_mul_overflow(bytes, element_size, &bytes))))
        return -(position + 1);
    return 0;
}

#endif
