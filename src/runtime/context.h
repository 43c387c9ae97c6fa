// What a lib_context holds, and its life cycle.
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include <stdatomic.h>

#include "runtime/pipeline.h"
#include "runtime/team.h"
#include "runtime/workspace.h"
#include "tilelib.h"

struct kernel_set;

// Atomic, because one thread may set them while another calls. `threads`, `verbose`, `normwise` and
// `tile_size` hold a LIB_ERR_ code if the environment gave a bad value; `kernel_error` applies
// while there are no kernels.
typedef struct {
    _Atomic int threads, verbose, normwise;
    _Atomic int cpus;           // available when `threads` was set
    _Atomic bool threads_given; // rather than taken from `cpus`
    _Atomic int64_t tile_size;
    _Atomic size_t workspace_cap;
    const struct kernel_set *_Atomic kernels;
    int kernel_error;
    rescheduler *_Atomic reschedule;
} settings;

struct lib_context {
    workspace_pool workspaces;
    settings settings;
    thread_team team;
    struct accelerator *accelerator; // or NULL; the API opens and closes it
    _Atomic int64_t emulated_flops;  // by all calls
    _Atomic int moduli;              // the most, in the latest call that emulated
    lib_context *next;               // in the list of open contexts
};

// Readies all but the settings. An open context survives fork(), and is released at unload.
void context_open(lib_context *ctx);
void context_close(lib_context *ctx);

// Stops the threads and frees the workspace. What a call is using is waited for, or left alone.
void context_release(lib_context *ctx, bool wait);

#endif
