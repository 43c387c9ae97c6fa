// Flags whose meaning depends on the precision.
#ifndef API_TYPED_FLAGS_H
#define API_TYPED_FLAGS_H

#include "api/call.h"
#include "kernels/precision.h"

// Where a routine has only one way to transpose complex data, and that is `letter`.
static inline bool is_trans_by(char flag, char letter) {
    return IS_COMPLEX ? is_flag(flag, 'N') || is_flag(flag, letter) : is_trans(flag);
}

#endif
