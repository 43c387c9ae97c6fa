// A fixed number of equal items. The last one given back is the next one taken, and none is touched
// before its first use.
#ifndef DYNAMIC_POOL_H
#define DYNAMIC_POOL_H

#include <string.h>

#include "runtime/pipeline.h"

typedef struct {
    char *fresh;
    void *given_back; // each starts with the address of the next
    size_t item_bytes;
    int64_t available;
} item_pool;

static inline item_pool pool_of(arena *memory, int64_t count, size_t item_bytes) {
    return (item_pool){arena_take(memory, (size_t)count * item_bytes), NULL, item_bytes, count};
}

// One must be available.
static inline void *pool_take(item_pool *p) {
    void *item = p->given_back ? p->given_back : p->fresh;
    if (p->given_back)
        memcpy(&p->given_back, item, sizeof item);
    else
        p->fresh += p->item_bytes;
    p->available--;
    return item;
}

static inline void pool_give(item_pool *p, void *item) {
    memcpy(item, &p->given_back, sizeof item);
    p->given_back = item;
    p->available++;
}

#endif
