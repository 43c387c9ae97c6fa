// A call that tilelib refuses has written nothing, and goes to the library that would have had it.
// So a bad argument gets that library's own error, through the program's xerbla.
#ifndef COMPAT_NEXT_H
#define COMPAT_NEXT_H

#include <stdbool.h>

#include "compat/caller.h"
#include "kernels/symbol.h"
#include "tilelib.h"

// In place of an info, for a call that tilelib is not asked to make.
enum { NOT_SERVED = -100 };

// The next definition of a symbol, which `found` remembers. NULL if there is none; the call has
// then been reported as an error. `info` is tilelib's reason.
any_routine *next_routine(any_routine *_Atomic *found, const char *symbol, int info);

#define NEXT_TYPE(function) JOINED(next_, function, )

// Evaluates `expression`, in which NEXT calls that definition of `function`.
#define WITH_NEXT(function, info, expression)                                                      \
    do {                                                                                           \
        static any_routine *_Atomic found;                                                         \
        NEXT_TYPE(function) *next =                                                                \
            (NEXT_TYPE(function) *)next_routine(&found, QUOTED(function), info);                   \
        if (next)                                                                                  \
            (expression);                                                                          \
    } while (0)
#define NEXT(...) next(__VA_ARGS__, 1, 1, 1, 1)

// tilelib's info, if it is to make this call.
#define ASK(call) (has_own_threads(__builtin_return_address(0)) ? NOT_SERVED : (call))

// For a routine that returns nothing. `call` gives tilelib's info.
#define OR_PASS_ON(call, function, ...)                                                            \
    const int refusal = ASK(call);                                                                 \
    if (refusal < 0)                                                                               \
    WITH_NEXT(function, refusal, NEXT(__VA_ARGS__))

#endif
