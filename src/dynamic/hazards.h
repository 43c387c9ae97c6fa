// Infers the order of tasks from the memory that they use.
#ifndef DYNAMIC_HAZARDS_H
#define DYNAMIC_HAZARDS_H

#include "dynamic/pool.h"
#include "dynamic/task.h"
#include "runtime/region.h"

enum { LEVELS = 64 };

// The data on level l span at most 2^l bytes, and have one stride. Each is hashed by the cell of
// 2^l bytes in which it starts, and by its lane: its place within the stride. So a search visits a
// few cells and lanes of each level that is in use.
typedef struct {
    datum *first;
    size_t count, stride, widest; // the last two are in bytes
    uintptr_t start, end;         // of all that it has held since it was empty
    unsigned lane_shift;
} hazard_level;

typedef struct {
    datum **buckets;
    unsigned hash_shift;
    uint64_t used_levels;
    hazard_level levels[LEVELS];
    item_pool data, edges;
} hazard_table;

// Only counts if the arena has no memory.
void hazards_init(hazard_table *table, int window, arena *memory);

// Whether one more task is sure to fit.
static inline bool hazards_have_room(const hazard_table *table, int64_t tasks_in_flight) {
    return table->data.available >= LIB_MAX_TASK_ARGUMENTS &&
           table->edges.available >= tasks_in_flight;
}

// Makes the task of `u` wait for the earlier ones that it conflicts with, or inherit their failure.
// The task's uses are added one after another.
void hazards_add(hazard_table *table, use *u, region memory);

// When its task is complete. A failure stays in the table.
void hazards_remove(hazard_table *table, use *u, int code);

// Forgets the failures. No task is in flight.
void hazards_clear(hazard_table *table);

#endif
