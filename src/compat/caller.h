// A LAPACK on a threaded OpenBLAS mixes level 3 calls with level 2 calls, which wake OpenBLAS's
// threads. Two teams that spin in turn slow each other down, so such a LAPACK keeps its own calls.
#ifndef COMPAT_CALLER_H
#define COMPAT_CALLER_H

#include <stdbool.h>

// Whether the code at that address is such a LAPACK's.
bool has_own_threads(const void *caller);

#endif
