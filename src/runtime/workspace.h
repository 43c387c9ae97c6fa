// Memory that a context keeps from call to call. Calls that overlap each get their own.
#ifndef RUNTIME_WORKSPACE_H
#define RUNTIME_WORKSPACE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "runtime/companion.h"

typedef struct {
    _Alignas(64) pthread_mutex_t lock;
    char *memory;
    _Atomic size_t bytes;
} workspace;

enum { WORKSPACES = 64 };

typedef struct {
    workspace all[WORKSPACES];
} workspace_pool;

// Also serves the child of a fork, which inherits none of the memory.
void workspace_pool_init(workspace_pool *pool);

size_t workspace_pool_bytes(workspace_pool *pool) FOR_COMPANIONS(workspace_pool_bytes);

// Frees the memory. A workspace in use is waited for, or left alone.
void workspace_pool_release(workspace_pool *pool, bool wait) FOR_COMPANIONS(workspace_pool_release);

// Takes a free workspace, from number `first` on. Under a cap there is only one, which keeps the
// total within it.
workspace *workspace_take(workspace_pool *pool, size_t cap, int first);
// The same without waiting, and never that one. NULL if all are in use.
workspace *workspace_take_spare(workspace_pool *pool) FOR_COMPANIONS(workspace_take_spare);
void workspace_return(workspace *space) FOR_COMPANIONS(workspace_return);

// Makes room for `bytes`, holding at most `limit`. The contents are lost.
bool workspace_reserve(workspace *space, size_t bytes, size_t limit)
    FOR_COMPANIONS(workspace_reserve);

#endif
