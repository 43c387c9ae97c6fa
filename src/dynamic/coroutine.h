// A function on a stack of its own, which any thread can carry on with from where it last yielded.
#ifndef DYNAMIC_COROUTINE_H
#define DYNAMIC_COROUTINE_H

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

// Any call of the library fits a thread of 256 KiB.
enum { COROUTINE_STACK_BYTES = 320 << 10 };

typedef struct coroutine coroutine;
struct coroutine {
    ucontext_t own, *host;
    void (*body)(coroutine *self);
    bool has_returned;
    void *fiber, *host_fiber; // these four are for the sanitizers
    const void *host_stack;
    size_t host_stack_bytes;
};

// It starts in the caller's floating-point environment, when it is first resumed.
void coroutine_init(coroutine *c, void (*body)(coroutine *self), void *stack);

// Runs it until it yields or returns.
void coroutine_resume(coroutine *c);
void coroutine_yield(coroutine *self);

#endif
