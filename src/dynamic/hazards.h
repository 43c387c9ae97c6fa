// Infers the order of tasks from the memory that they use.
#ifndef DYNAMIC_HAZARDS_H
#define DYNAMIC_HAZARDS_H

#include "dynamic/pool.h"
#include "dynamic/task.h"
#include "runtime/region.h"

enum { LEVELS = 64 };

// A datum that spans up to 2^l bytes is on level l, where it is hashed by the cell of 2^l bytes in
// which it starts. So a search visits two or three cells of each level that is in use.
typedef struct {
    datum **buckets;
    unsigned hash_shift;
    uint64_t used_levels;
    struct {
        datum *first;
        size_t count;
    } levels[LEVELS];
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
