#include "runtime/context.h"

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static lib_context *open_contexts;

static void lock_list(void) {
    pthread_mutex_lock(&list_lock);
}

static void unlock_list(void) {
    pthread_mutex_unlock(&list_lock);
}

// The child has none of the workers, none of the workspace or the GPUs, and none of the calls in
// progress.
static void reset_in_child(void) {
    for (lib_context *ctx = open_contexts; ctx; ctx = ctx->next) {
        team_forget(&ctx->team);
        ctx->accelerator = NULL;
        workspace_pool_init(&ctx->workspaces);
    }
    unlock_list();
}

__attribute__((constructor)) static void watch_for_fork(void) {
    pthread_atfork(lock_list, unlock_list, reset_in_child);
}

// No worker may outlive its code after dlclose(). At exit(), other threads may be in mid-call.
__attribute__((destructor)) static void release_all(void) {
    lock_list();
    for (lib_context *ctx = open_contexts; ctx; ctx = ctx->next)
        context_release(ctx, false);
    unlock_list();
}

// The link to `ctx`, or the end of the list.
static lib_context **link_to(const lib_context *ctx) {
    lib_context **link = &open_contexts;
    while (*link && *link != ctx)
        link = &(*link)->next;
    return link;
}

void context_open(lib_context *ctx) {
    ctx->emulated_flops = 0;
    ctx->moduli = 0;
    team_init(&ctx->team);
    workspace_pool_init(&ctx->workspaces);
    lock_list();
    // A fork can interrupt the opening of the default context; the child then opens it again.
    if (!*link_to(ctx)) {
        ctx->next = open_contexts;
        open_contexts = ctx;
    }
    unlock_list();
}

void context_close(lib_context *ctx) {
    lock_list();
    *link_to(ctx) = ctx->next;
    unlock_list();
    context_release(ctx, true);
}

void context_release(lib_context *ctx, bool wait) {
    if (team_lock(&ctx->team, wait)) {
        team_stop(&ctx->team);
        team_unlock(&ctx->team);
    }
    workspace_pool_release(&ctx->workspaces, wait);
}
