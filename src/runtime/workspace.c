#include "runtime/workspace.h"

#include <stdint.h>
#include <sys/mman.h>

static const size_t HUGE_PAGE = (size_t)2 << 20;

static void release(workspace *space) {
    if (space->memory)
        munmap(space->memory, space->bytes);
    space->memory = NULL;
    space->bytes = 0;
}

void workspace_pool_init(workspace_pool *pool) {
    for (workspace *space = pool->all; space < pool->all + WORKSPACES; space++) {
        pthread_mutex_init(&space->lock, NULL);
        space->memory = NULL;
        space->bytes = 0;
    }
}

size_t workspace_pool_bytes(workspace_pool *pool) {
    size_t bytes = 0;
    for (workspace *space = pool->all; space < pool->all + WORKSPACES; space++)
        bytes += space->bytes;
    return bytes;
}

void workspace_pool_release(workspace_pool *pool, bool wait) {
    for (workspace *space = pool->all; space < pool->all + WORKSPACES; space++) {
        if ((wait ? pthread_mutex_lock(&space->lock) : pthread_mutex_trylock(&space->lock)) != 0)
            continue;
        release(space);
        workspace_return(space);
    }
}

workspace *workspace_take(workspace_pool *pool, size_t cap, int first) {
    for (int i = first; i < first + WORKSPACES && cap == SIZE_MAX; i++)
        if (pthread_mutex_trylock(&pool->all[i % WORKSPACES].lock) == 0)
            return &pool->all[i % WORKSPACES];
    pthread_mutex_lock(&pool->all[0].lock);
    return &pool->all[0];
}

workspace *workspace_take_spare(workspace_pool *pool) {
    for (int i = WORKSPACES - 1; i > 0; i--)
        if (pthread_mutex_trylock(&pool->all[i].lock) == 0)
            return &pool->all[i];
    return NULL;
}

void workspace_return(workspace *space) {
    pthread_mutex_unlock(&space->lock);
}

bool workspace_reserve(workspace *space, size_t bytes, size_t limit) {
    if (bytes <= space->bytes)
        return true;
    release(space);
    // Whole huge pages: Linux aligns such a mapping, and it grows seldom. One huge page takes as
    // long to clear as a hundred small ones take to fault in, so a small job goes without.
    size_t rounded = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    size_t size = bytes >= HUGE_PAGE / 8 && rounded <= limit ? rounded : bytes;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    // Both are only advice: without them the memory is slower, or wasted in a child.
    madvise(memory, size, MADV_HUGEPAGE);
    madvise(memory, size, MADV_DONTFORK);
    space->memory = memory;
    space->bytes = size;
    return true;
}
