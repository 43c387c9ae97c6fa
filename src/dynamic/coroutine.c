#include "dynamic/coroutine.h"

#include <pthread.h>
#include <signal.h>

// The sanitizers must be told of each change of stack.
#if defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#define FOR_TSAN(statement) statement
#else
#define FOR_TSAN(statement)
#endif
#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define FOR_ASAN(statement) statement
#else
#define FOR_ASAN(statement)
#endif

static _Thread_local coroutine *starting;

// The last yield is never resumed.
static void start(void) {
    coroutine *self = starting;
    FOR_ASAN(__sanitizer_finish_switch_fiber(NULL, &self->host_stack, &self->host_stack_bytes));
    self->body(self);
    self->has_returned = true;
    coroutine_yield(self);
}

void coroutine_init(coroutine *c, void (*body)(coroutine *self), void *stack) {
    getcontext(&c->own);
    c->own.uc_stack = (stack_t){.ss_sp = stack, .ss_size = COROUTINE_STACK_BYTES};
    c->own.uc_link = NULL;
    makecontext(&c->own, start, 0);
    c->body = body;
    c->has_returned = false;
    FOR_TSAN(c->fiber = __tsan_create_fiber(0));
}

// A context carries a signal mask, and each thread must keep its own.
void coroutine_resume(coroutine *c) {
    ucontext_t host = {0};
    pthread_sigmask(SIG_SETMASK, NULL, &c->own.uc_sigmask);
    c->host = &host;
    starting = c;
    FOR_ASAN(void *frames = NULL);
    FOR_ASAN(__sanitizer_start_switch_fiber(&frames, c->own.uc_stack.ss_sp, COROUTINE_STACK_BYTES));
    FOR_TSAN(c->host_fiber = __tsan_get_current_fiber());
    FOR_TSAN(__tsan_switch_to_fiber(c->fiber, 0));
    swapcontext(&host, &c->own);
    FOR_ASAN(__sanitizer_finish_switch_fiber(frames, NULL, NULL));
    FOR_TSAN(if (c->has_returned) __tsan_destroy_fiber(c->fiber));
}

void coroutine_yield(coroutine *self) {
    ucontext_t *host = self->host;
    FOR_ASAN(void *frames = NULL);
    FOR_ASAN(__sanitizer_start_switch_fiber(self->has_returned ? NULL : &frames, self->host_stack,
                                            self->host_stack_bytes));
    FOR_TSAN(__tsan_switch_to_fiber(self->host_fiber, 0));
    swapcontext(&self->own, host);
    FOR_ASAN(__sanitizer_finish_switch_fiber(frames, &self->host_stack, &self->host_stack_bytes));
}
