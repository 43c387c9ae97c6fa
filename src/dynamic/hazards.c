#include "dynamic/hazards.h"

enum { IN_CELL, IN_LEVEL, LISTS };

// A region, with its latest writer and the readers since. Regions may overlap.
struct datum {
    datum *next[LISTS], **link[LISTS];
    region memory;
    use *writer, *readers;
    int write_failure, read_failure; // the codes of such tasks that are gone
    unsigned level;
};

void hazards_init(hazard_table *table, int window, arena *memory) {
    const int64_t data = 4 * (int64_t)window + 256;
    const unsigned bits = 64 - (unsigned)__builtin_clzll((uint64_t)data);
    const size_t bucket_bytes = sizeof(datum *) << bits;
    *table = (hazard_table){(datum **)arena_take(memory, bucket_bytes), .hash_shift = 64 - bits};
    table->data = pool_of(memory, data, sizeof(datum));
    table->edges = pool_of(memory, 8 * (int64_t)window, sizeof(edge));
    if (table->buckets)
        memset(table->buckets, 0, bucket_bytes);
}

static datum **bucket_of(const hazard_table *table, unsigned level, uintptr_t cell) {
    return &table->buckets[(cell + level) * UINT64_C(0x9E3779B97F4A7C15) >> table->hash_shift];
}

static datum *new_datum(hazard_table *table, region memory) {
    const size_t span = region_end(memory) - memory.start;
    const unsigned level = 64 - (unsigned)__builtin_clzll((span - 1) | 1U);
    datum **heads[LISTS] = {bucket_of(table, level, memory.start >> level),
                            &table->levels[level].first};
    datum *d = pool_take(&table->data);
    *d = (datum){{*heads[IN_CELL], *heads[IN_LEVEL]},
                 {heads[IN_CELL], heads[IN_LEVEL]},
                 memory,
                 NULL,
                 NULL,
                 0,
                 0,
                 level};
    for (int list = 0; list < LISTS; list++) {
        if (d->next[list])
            d->next[list]->link[list] = &d->next[list];
        *heads[list] = d;
    }
    table->levels[level].count++;
    table->used_levels |= UINT64_C(1) << level;
    return d;
}

static void free_datum(hazard_table *table, datum *d) {
    for (int list = 0; list < LISTS; list++) {
        *d->link[list] = d->next[list];
        if (d->next[list])
            d->next[list]->link[list] = d->link[list];
    }
    if (--table->levels[d->level].count == 0)
        table->used_levels &= ~(UINT64_C(1) << d->level);
    pool_give(&table->data, d);
}

// The latest edge of a task is its first, which finds a repeated one.
static void follow(hazard_table *table, use *later, const use *earlier) {
    task *from = earlier->task;
    task *to = later->task;
    if (earlier->priority > later->priority)
        later->priority = earlier->priority;
    if (earlier->priority > 0 && earlier->priority > to->priority)
        to->priority = earlier->priority;
    if (from == to || (from->successors && from->successors->successor == to))
        return;
    edge *e = pool_take(&table->edges);
    *e = (edge){from->successors, to};
    from->successors = e;
    to->awaited++;
}

typedef struct {
    use *use;
    region memory;
    bool writes;
    datum *same;
} search;

// A write that covers a datum takes the place of its uses: later tasks reach them through it.
static void meet(hazard_table *table, search *s, datum *d) {
    const bool is_same = is_same_region(s->memory, d->memory);
    if (!is_same && !regions_overlap(s->memory, d->memory))
        return;
    task *t = s->use->task;
    if (t->code == 0)
        t->code = d->write_failure != 0 || !s->writes ? d->write_failure : d->read_failure;
    if (d->writer)
        follow(table, s->use, d->writer);
    s->same = is_same ? d : s->same;
    if (!s->writes)
        return;
    const bool covers = is_same || (s->memory.runs == 1 && s->memory.start <= d->memory.start &&
                                    region_end(d->memory) <= region_end(s->memory));
    for (use *reader = d->readers; reader; reader = reader->next) {
        follow(table, s->use, reader);
        reader->datum = covers ? NULL : d;
    }
    if (covers && d->writer)
        d->writer->datum = NULL;
    if (is_same)
        d->writer = d->readers = NULL;
    else if (covers)
        free_datum(table, d);
}

static void meet_all(hazard_table *table, search *s, datum *first, int list) {
    for (datum *d = first, *next = NULL; d; d = next) {
        next = d->next[list];
        meet(table, s, d);
    }
}

void hazards_add(hazard_table *table, use *u, region memory) {
    const bool writes = u->written != NULL;
    const int own_priority = u->priority;
    search s = {u, memory, writes, NULL};
    for (uint64_t levels = table->used_levels; levels != 0; levels &= levels - 1) {
        const unsigned level = (unsigned)__builtin_ctzll(levels);
        const uintptr_t first = (memory.start >> level) - (memory.start >> level > 0);
        const uintptr_t last = (region_end(memory) - 1) >> level;
        if (last - first >= table->levels[level].count)
            meet_all(table, &s, table->levels[level].first, IN_LEVEL);
        else
            for (uintptr_t cell = first; cell <= last; cell++)
                meet_all(table, &s, *bucket_of(table, level, cell), IN_CELL);
    }
    u->priority = writes ? u->priority : own_priority;
    u->datum = s.same ? s.same : new_datum(table, memory);
    u->link = writes ? &u->datum->writer : &u->datum->readers;
    u->next = *u->link;
    if (u->next)
        u->next->link = &u->next;
    *u->link = u;
}

void hazards_remove(hazard_table *table, use *u, int code) {
    datum *d = u->datum;
    if (!d)
        return;
    if (code != 0)
        *(d->writer == u ? &d->write_failure : &d->read_failure) = code;
    *u->link = u->next;
    if (u->next)
        u->next->link = u->link;
    if (!d->writer && !d->readers && d->write_failure == 0 && d->read_failure == 0)
        free_datum(table, d);
}

void hazards_clear(hazard_table *table) {
    while (table->used_levels != 0)
        free_datum(table, table->levels[__builtin_ctzll(table->used_levels)].first);
}
