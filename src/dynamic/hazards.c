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

static datum **bucket_of(const hazard_table *table, unsigned level, uintptr_t cell, size_t lane) {
    const uint64_t key = cell + level + lane * UINT64_C(0x2545F4914F6CDD1D);
    return &table->buckets[key * UINT64_C(0x9E3779B97F4A7C15) >> table->hash_shift];
}

static unsigned bits_for(size_t bytes) {
    return 64 - (unsigned)__builtin_clzll((bytes - 1) | 1U);
}

static size_t lane_of(const hazard_level *l, uintptr_t address) {
    return l->stride > 1 ? address % l->stride >> l->lane_shift : 0;
}

// The last level takes any stride, in one lane.
static unsigned join_level(hazard_table *table, region memory) {
    unsigned level = bits_for(region_end(memory) - memory.start);
    while (level < LEVELS - 1 && table->levels[level].count > 0 &&
           table->levels[level].stride != memory.stride)
        level++;
    hazard_level *l = &table->levels[level];
    if (l->count++ == 0)
        *l = (hazard_level){NULL,
                            1,
                            level < LEVELS - 1 ? memory.stride : 1,
                            0,
                            UINTPTR_MAX,
                            0,
                            bits_for(memory.bytes)};
    l->widest = memory.bytes > l->widest ? memory.bytes : l->widest;
    l->start = memory.start < l->start ? memory.start : l->start;
    l->end = region_end(memory) > l->end ? region_end(memory) : l->end;
    table->used_levels |= UINT64_C(1) << level;
    return level;
}

static datum *new_datum(hazard_table *table, region memory) {
    const unsigned level = join_level(table, memory);
    hazard_level *l = &table->levels[level];
    datum **heads[LISTS] = {
        bucket_of(table, level, memory.start >> level, lane_of(l, memory.start)), &l->first};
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

// The lanes go round, since a run may pass the end of the stride.
static void search_level(hazard_table *table, search *s, unsigned level) {
    const hazard_level *l = &table->levels[level];
    const region r = s->memory;
    if (r.start >= l->end || l->start >= region_end(r))
        return;
    const uintptr_t first = (r.start >> level) - (r.start >> level > 0);
    const uintptr_t last = (region_end(r) - 1) >> level;
    const size_t all_lanes = ((l->stride - 1) >> l->lane_shift) + 1;
    const bool is_narrow = (r.stride == l->stride || r.runs == 1) &&
                           l->widest + r.bytes + ((size_t)2 << l->lane_shift) < l->stride;
    const size_t leftmost = is_narrow ? lane_of(l, r.start + l->stride - l->widest + 1) : 0;
    const size_t lanes =
        is_narrow ? (lane_of(l, r.start + r.bytes - 1) + all_lanes - leftmost) % all_lanes + 1
                  : all_lanes;
    if (lanes >= l->count || last - first >= l->count || (last - first) * lanes >= l->count) {
        meet_all(table, s, l->first, IN_LEVEL);
        return;
    }
    for (size_t lane = leftmost; lane < leftmost + lanes; lane++)
        for (uintptr_t cell = first; cell <= last; cell++)
            meet_all(table, s,
                     *bucket_of(table, level, cell, lane < all_lanes ? lane : lane - all_lanes),
                     IN_CELL);
}

void hazards_add(hazard_table *table, use *u, region memory) {
    const bool writes = u->written != NULL;
    const int own_priority = u->priority;
    search s = {u, memory, writes, NULL};
    for (uint64_t levels = table->used_levels; levels != 0; levels &= levels - 1)
        search_level(table, &s, (unsigned)__builtin_ctzll(levels));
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
