// The inserting side of the scheduler. The window is the factor K, and the fusion of reductions the
// factor R, of Peng, Kong, Pouchet and Sarkar.
#include <stdlib.h>

#include "dynamic/scheduler.h"

scheduler *scheduler_open(lib_task_options options, int workers, arena *memory) {
    scheduler *made = (scheduler *)arena_take(memory, sizeof *made);
    scheduler s = {.options = options, .worker_count = workers};
    s.workers = (task_worker *)arena_take(memory, (size_t)workers * sizeof(task_worker));
    if (options.policy == LIB_POLICY_LOCALITY)
        s.homes = (uint16_t *)arena_take(memory, HOMES * sizeof *s.homes);
    s.tasks = pool_of(memory, options.window, sizeof(task));
    s.copies = pool_of(memory, options.window + 1, sizeof(private_copy));
    hazards_init(&s.hazards, options.window, memory);
    if (!made)
        return NULL;
    memset(s.workers, 0, (size_t)workers * sizeof(task_worker));
    if (s.homes)
        memset(s.homes, 0, HOMES * sizeof *s.homes);
    *made = s;
    return made;
}

void scheduler_close(scheduler *s) {
    for (int i = 0; i < s->worker_count; i++)
        free(s->workers[i].scratch.memory);
    for (private_copy *copy = s->spare_copies; copy; copy = copy->next)
        free(copy->entries.memory);
}

static region region_of(const lib_argument *a) {
    const uintptr_t start = (uintptr_t)a->data;
    if (a->runs <= 1 || a->stride == a->bytes)
        return (region){start, a->runs > 1 ? a->runs * a->bytes : a->bytes, 1, 1};
    return (region){start, a->bytes, a->stride, a->runs};
}

// Lets the fused steps run. Later ones of the chain still follow them, through the copy.
static void release_steps(scheduler *s) {
    if (s->chain.first)
        release_task(s, s->chain.first);
    s->chain.first = NULL;
}

// A task that is held until it is released, or the next step of the held one.
static task *new_task(scheduler *s, lib_task_function *function, lib_task_traits traits) {
    if (!has_room(s)) {
        release_steps(s);
        make_room(s, false);
    }
    if (!has_room(s)) { // the table is full of failures
        s->code_for_all = s->code;
        hazards_clear(&s->hazards);
    }
    task *t = pool_take(&s->tasks);
    s->in_flight++;
    t->successors = NULL;
    t->number = s->inserted++;
    t->priority = traits.priority;
    t->awaited = 1;
    t->code = s->code_for_all;
    t->on_caller = traits.on_caller;
    t->always_runs = traits.always_runs;
    t->is_detached = t->is_sum = false;
    t->use_count = t->scratch_mask = 0;
    t->function = function;
    t->scheduler = s;
    t->first_step = s->chain.first ? s->chain.first : t;
    t->next_step = NULL;
    t->home_data = NULL;
    t->scratch_bytes = 0;
    t->copy = NULL;
    return t;
}

static void add_use(scheduler *s, task *t, const lib_argument *a) {
    if (a->bytes == 0)
        return;
    use *u = &t->uses[t->use_count++];
    u->task = t->first_step;
    u->written = a->access != LIB_INPUT ? a->data : NULL;
    u->priority = a->priority;
    hazards_add(&s->hazards, u, region_of(a));
}

static void add_arguments(scheduler *s, task *t, int count, const lib_argument arguments[]) {
    char *value = t->values;
    bool writes = false;
    for (int i = 0; i < count; i++) {
        const lib_argument *a = &arguments[i];
        memcpy(&t->arguments[i], &a->data, sizeof a->data);
        if (a->access == LIB_VALUE) {
            t->arguments[i] = a->bytes > 0 ? memcpy(value, a->data, a->bytes) : value;
            value += (a->bytes + 15) / 16 * 16;
        } else if (a->access == LIB_SCRATCH) { // an offset, until it runs
            memcpy(&t->arguments[i], &t->scratch_bytes, sizeof t->scratch_bytes);
            t->scratch_mask |= (uint16_t)(1U << (unsigned)i);
            t->scratch_bytes += (a->bytes + 63) / 64 * 64;
        } else if (a->access == LIB_REDUCTION) {
            t->copy = s->chain.copy;
            t->copy_argument = i;
            add_use(s, t, &(lib_argument){LIB_INOUT, s->chain.token, .bytes = 1});
        } else if (a->access != LIB_NO_DEPENDENCY) {
            add_use(s, t, a);
            if (!writes && (a->access != LIB_INPUT || !t->home_data))
                t->home_data = a->data;
            writes = writes || a->access != LIB_INPUT;
        }
    }
}

static int add_copy(task *self, void *const arguments[]) {
    const lib_argument *target = arguments[0];
    for (size_t run = 0; run == 0 || run < target->runs; run++)
        target->add((char *)arguments[1] + run * target->stride,
                    self->copy->entries.memory + run * target->bytes, target->bytes);
    return 0;
}

// The sum goes before the steps of later chains, whose copies would pile up.
static void close_chain(scheduler *s) {
    reduction_chain *chain = &s->chain;
    if (!chain->copy)
        return;
    release_steps(s);
    lib_argument arguments[] = {lib_bytes(LIB_VALUE, &chain->target, sizeof chain->target),
                                chain->target, chain->target};
    arguments[1].access = LIB_INOUT;
    task *sum = new_task(s, add_copy, (lib_task_traits){.priority = chain->priority});
    add_arguments(s, sum, 3, arguments);
    sum->is_sum = true;
    chain->copy = NULL;
    release_task(s, sum);
}

// Makes `target` that of the chain, which goes on if it can.
static void join_chain(scheduler *s, const lib_argument *target, lib_task_traits traits) {
    reduction_chain *chain = &s->chain;
    if (chain->copy && target && chain->target.add == target->add &&
        chain->target.bytes == target->bytes &&
        is_same_region(region_of(&chain->target), region_of(target))) {
        if (traits.on_caller || traits.always_runs)
            release_steps(s);
        return;
    }
    close_chain(s);
    if (!target)
        return;
    private_copy *copy = s->spare_copies ? s->spare_copies : pool_take(&s->copies);
    *copy = s->spare_copies ? *copy : (private_copy){0};
    s->spare_copies = copy->next;
    copy->bytes = target->bytes * (target->runs > 1 ? target->runs : 1);
    copy->is_zeroed = false;
    const uintptr_t token = UINTPTR_MAX / 2 + (uintptr_t)s->inserted + 1;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    *chain = (reduction_chain){*target, copy, (const void *)token, .priority = traits.priority};
}

static void add_step(scheduler *s, task *t) {
    reduction_chain *chain = &s->chain;
    if (chain->first) {
        chain->last->next_step = t;
        chain->first->priority =
            t->priority > chain->first->priority ? t->priority : chain->first->priority;
    }
    chain->first = t->first_step;
    chain->last = t;
    if (t->on_caller || t->always_runs) // these are not fused
        release_steps(s);
    if (++chain->steps >= s->options.fusion)
        close_chain(s);
}

void scheduler_insert(scheduler *s, lib_task_function *function, int count,
                      const lib_argument arguments[], lib_task_traits traits) {
    const lib_argument *target = NULL;
    for (int i = 0; i < count; i++)
        target = arguments[i].access == LIB_REDUCTION ? &arguments[i] : target;
    scheduler_lock(s);
    join_chain(s, target, traits);
    task *t = new_task(s, function, traits);
    add_arguments(s, t, count, arguments);
    if (target)
        add_step(s, t);
    else
        release_task(s, t);
    attend_as_caller(s);
    scheduler_unlock(s);
}

void scheduler_refuse(scheduler *s, int code) {
    scheduler_lock(s);
    close_chain(s);
    note_failure(s, s->inserted, code);
    s->code_for_all = code;
    scheduler_unlock(s);
}

bool scheduler_has_failed(scheduler *s) {
    scheduler_lock(s);
    const bool has_failed = s->code != 0;
    scheduler_unlock(s);
    return has_failed;
}

int scheduler_wait(scheduler *s) {
    scheduler_lock(s);
    close_chain(s);
    make_room(s, true);
    const int code = s->code;
    hazards_clear(&s->hazards);
    s->code = s->code_for_all = s->poll_count = 0;
    scheduler_unlock(s);
    return code;
}
