// Refuses, delays and counts what a program asks of the system. The linker sends the requests of
// all its own objects here: see INJECTED in checks.mk.
#ifndef STRESS_INJECTION_H
#define STRESS_INJECTION_H

#include <stdint.h>

// Requests for memory and for threads are numbered from 1, from this call on. Those from `first` to
// `last` fail; none does if `last` is 0.
void refuse_requests(int first, int last);
int requests_made(void);
int memory_refusals(void);

// Blocks, mappings and threads that were granted and not given back.
long resources_held(void);

long flags_posted(void);

// Makes a thread pause at about one in `odds` of its posts, waits and locks, and fills the start of
// each new mapping with NaN, as an earlier call might. With 0 it does neither.
void disturb(uint64_t seed, int odds);

#endif
