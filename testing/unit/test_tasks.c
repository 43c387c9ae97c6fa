// The dynamic scheduler, against the sequential run of the same loop.
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "dynamic/scheduler.h"
#include "unit/harness.h"

static lib_context *ctx;

static lib_tasks *new_tasks(int threads, lib_task_options options) {
    lib_tasks *tasks = NULL;
    lib_context_set_threads(ctx, threads);
    assert_int_equal(lib_tasks_create(ctx, &options, &tasks), 0);
    return tasks;
}

// ---- Random programs ----

enum { BYTES = 4096, MOST_USES = 4, STEPS = 300 };

typedef struct {
    int count, code;
    struct {
        lib_access access;
        size_t start, bytes, runs, stride;
    } uses[MOST_USES];
} step;

static void add_bytes(void *sum, const void *term, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        ((uint8_t *)sum)[i] += ((const uint8_t *)term)[i];
}

// Hashes what it reads into what it writes. Without `self`, a reduction is on the data itself.
static int take_step(lib_task *self, void *const arguments[]) {
    const step *s = arguments[0];
    uint64_t *hash = arguments[1];
    *hash = 1;
    for (int pass = 0; pass < 2 && s->code == 0; pass++)
        for (int u = 0; u < s->count; u++) {
            const lib_access access = s->uses[u].access;
            const size_t bytes = s->uses[u].bytes;
            const size_t stride = access == LIB_REDUCTION && self ? bytes : s->uses[u].stride;
            for (size_t i = 0; i < bytes * s->uses[u].runs; i++) {
                uint8_t *byte = (uint8_t *)arguments[2 + u] + i / bytes * stride + i % bytes;
                if (pass == 0 && (access == LIB_INPUT || access == LIB_INOUT))
                    *hash = 31 * *hash + *byte;
                else if (pass == 1 && access != LIB_INPUT)
                    *byte = (uint8_t)(random_bits(hash) + (access == LIB_REDUCTION ? *byte : 0));
            }
        }
    return s->code;
}

// A step with a reduction keeps its other uses in the other half of the memory.
static step random_step(uint64_t *random, const step *last, bool reduces) {
    static const size_t strides[] = {64, 64, 200, 37};
    step s = {(int)random_between(random, 1, MOST_USES), .code = 0};
    for (int u = 0; u < s.count; u++) {
        const bool is_tile = random_between(random, 0, 1);
        const size_t stride = strides[random_between(random, 0, 3)];
        s.uses[u].access = (lib_access[]){LIB_INPUT, LIB_INPUT, LIB_OUTPUT,
                                          LIB_INOUT}[random_between(random, 0, 3)];
        s.uses[u].bytes = (size_t)random_between(random, 0, random_between(random, 0, 5) ? 8 : 37);
        s.uses[u].runs = is_tile ? (size_t)random_between(random, 1, 4) : 1;
        s.uses[u].stride = stride;
        s.uses[u].start = (size_t)random_between(random, 0, (reduces ? BYTES / 2 : BYTES) - 700);
        if (random_between(random, 0, 3) == 0 && !reduces && last->uses[0].access != LIB_REDUCTION)
            memcpy(&s.uses[u].start, &last->uses[0].start, 4 * sizeof(size_t));
    }
    if (reduces) {
        s.uses[0].start += BYTES / 2;
        s.uses[0] = last->uses[0].access == LIB_REDUCTION && random_between(random, 0, 4)
                        ? last->uses[0]
                        : s.uses[0];
        s.uses[0].access = LIB_REDUCTION;
    }
    return s;
}

// Whether a step depends on one that failed, byte by byte. Notes it if so, or if it fails itself.
static bool is_cancelled(const step *s, bool written[BYTES], bool read[BYTES]) {
    bool cancelled = false;
    for (int pass = 0; pass < 2; pass++)
        for (int u = 0; u < s->count; u++)
            for (size_t i = 0; i < s->uses[u].bytes * s->uses[u].runs; i++) {
                const size_t at = s->uses[u].start + i / s->uses[u].bytes * s->uses[u].stride +
                                  i % s->uses[u].bytes;
                const bool writes = s->uses[u].access != LIB_INPUT;
                if (pass == 0)
                    cancelled = cancelled || written[at] || (writes && read[at]);
                else if (cancelled || s->code != 0)
                    (writes ? written : read)[at] = true;
            }
    return cancelled;
}

static void check_random_program(lib_tasks *tasks, uint64_t *random, bool fails) {
    uint8_t memory[BYTES] = {0};
    uint8_t expected[BYTES] = {0};
    bool failed[2][BYTES] = {0};
    int first_code = 0;
    step s = {.uses = {{LIB_INPUT, .stride = 1, .runs = 1}}};
    for (int place = 1; place <= (fails ? 60 : STEPS); place++) {
        s = random_step(random, &s, !fails && place / 20 % 2);
        s.code = fails && random_between(random, 0, 15) == 0 ? place : 0;
        lib_argument arguments[2 + MOST_USES] = {lib_bytes(LIB_VALUE, &s, sizeof s),
                                                 lib_bytes(LIB_SCRATCH, NULL, sizeof(uint64_t))};
        void *pointers[2 + MOST_USES] = {&s, &(uint64_t){0}};
        for (int u = 0; u < s.count; u++) {
            arguments[2 + u] = (lib_argument){s.uses[u].access, memory + s.uses[u].start,
                                              s.uses[u].bytes,  s.uses[u].runs,
                                              s.uses[u].stride, (int)random_between(random, -9, 2),
                                              add_bytes};
            pointers[2 + u] = expected + s.uses[u].start;
        }
        const lib_task_traits traits = {(int)random_between(random, -2, 2),
                                        .on_caller = place % 17 == 0};
        assert_int_equal(lib_task_insert(tasks, take_step, 2 + s.count, arguments, &traits), 0);
        const int code = is_cancelled(&s, failed[0], failed[1]) ? 0 : take_step(NULL, pointers);
        first_code = first_code ? first_code : code;
    }
    assert_int_equal(lib_tasks_wait(tasks), first_code);
    assert_memory_equal(memory, expected, BYTES);
}

static void random_programs_give_their_sequential_result(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int trial = 0; trial < (SANITIZED ? 120 : 600); trial++) {
        const int windows[] = {1 + trial / 15, 1 + trial / 15, 64, 300, 0};
        const int fusions[] = {0, 2, 5, LIB_FUSE_ALL};
        lib_tasks *tasks = new_tasks((int)random_between(&random, 1, 5),
                                     (lib_task_options){(lib_policy)(trial % 3), windows[trial % 5],
                                                        .fusion = fusions[trial % 4]});
        for (int round = 0; round < 3; round++)
            check_random_program(tasks, &random, round == 1);
        lib_tasks_destroy(tasks);
    }
}

// ---- Order ----

static char order[16];

static int log_name(lib_task *self, void *const arguments[]) {
    (void)self;
    strncat(order, arguments[0], 1);
    return 0;
}

static void insert_named(lib_tasks *tasks, const char *name, lib_argument data, int priority) {
    const lib_argument arguments[] = {lib_bytes(LIB_VALUE, name, 2), data};
    assert_int_equal(
        lib_task_insert(tasks, log_name, 2, arguments, &(lib_task_traits){.priority = priority}),
        0);
}

// One worker runs nothing before the wait. The path of x starts at a.
static void policies_and_priorities_set_the_order(void **state) {
    (void)state;
    static const char *const expected[] = {"dacefb", "abdcef", "dacefb"};
    char x = 0;
    for (lib_policy policy = 0; policy <= LIB_POLICY_LOCALITY; policy++) {
        lib_tasks *tasks = new_tasks(1, (lib_task_options){.policy = policy});
        order[0] = 0;
        insert_named(tasks, "a", (lib_argument){LIB_OUTPUT, &x, 1, .priority = 3}, 0);
        insert_named(tasks, "b", lib_bytes(LIB_NO_DEPENDENCY, &x, 1), 0);
        insert_named(tasks, "c", lib_bytes(LIB_INOUT, &x, 1), 0);
        insert_named(tasks, "d", lib_bytes(LIB_NO_DEPENDENCY, &x, 1), 1);
        insert_named(tasks, "e", lib_bytes(LIB_INPUT, &x, 1), 0);
        insert_named(tasks, "f", lib_bytes(LIB_OUTPUT, &x, 1), 0);
        lib_tasks_destroy(tasks);
        assert_string_equal(order, expected[policy]);
    }
}

static atomic_int arrived;

// Returns only once the other has started too.
static int meet_other(lib_task *self, void *const arguments[]) {
    *(int *)arguments[0] = lib_task_worker(self);
    for (const int pair = arrived++ / 2; arrived < 2 * pair + 2;)
        usleep(100);
    return 0;
}

// The two tiles interleave in memory.
static void tiles_that_share_no_byte_run_together_where_they_were_written(void **state) {
    (void)state;
    int array[4][2];
    lib_tasks *tasks = new_tasks(2, (lib_task_options){.policy = LIB_POLICY_LOCALITY});
    for (int round = 0; round < 20; round++) {
        const int writers[] = {round ? array[0][0] : 0, round ? array[0][1] : 0};
        const lib_argument tiles[] = {lib_block(LIB_OUTPUT, &array[0][0], 1, 4, 2, sizeof(int)),
                                      lib_block(LIB_OUTPUT, &array[0][1], 1, 4, 2, sizeof(int))};
        const int first = writers[0] == 0; // the helper's goes in first, or it would steal
        lib_task_insert(tasks, meet_other, 1, &tiles[first], NULL);
        lib_task_insert(tasks, meet_other, 1, &tiles[!first], NULL);
        assert_int_equal(lib_tasks_wait(tasks), 0);
        assert_int_equal(array[0][0] + array[0][1], 1);
        assert_true(round == 0 || array[0][0] == writers[0]);
    }
    lib_tasks_destroy(tasks);
}

// ---- Reductions ----

static int add_value(lib_task *self, void *const arguments[]) {
    (void)self;
    *(double *)arguments[1] += *(const double *)arguments[0];
    return *(const double *)arguments[0] < 0;
}

static int sum_terms(lib_tasks *tasks, int terms, int failing, const double *sum) {
    for (int i = 1; i <= terms; i++) {
        const double term = i == failing ? -1 : 1.0 / i;
        const lib_argument arguments[] = {
            lib_bytes(LIB_VALUE, &term, sizeof term),
            {LIB_REDUCTION, sum, sizeof *sum, .add = lib_add_doubles}};
        lib_task_insert(tasks, add_value, 2, arguments, NULL);
    }
    return lib_tasks_wait(tasks);
}

static void the_bits_of_a_reduction_follow_only_from_its_fusion(void **state) {
    (void)state;
    enum { TERMS = 840 };
    for (int fusion = 1; fusion <= TERMS; fusion *= 7) {
        double expected = 0;
        double part = 0;
        for (int i = 1; i <= TERMS; i++) {
            part += 1.0 / i;
            expected += i % fusion == 0 || i == TERMS ? part : 0;
            part = i % fusion == 0 ? 0 : part;
        }
        for (int window = 1; window < 3000; window *= 5) {
            lib_tasks *tasks = new_tasks(3, (lib_task_options){.window = window, .fusion = fusion});
            double sums[2] = {0};
            assert_int_equal(sum_terms(tasks, TERMS, 1, &sums[0]), 1);
            assert_int_equal(sum_terms(tasks, TERMS, 0, &sums[1]), 0);
            assert_true(sums[0] == 0 && sums[1] == expected);
            lib_tasks_destroy(tasks);
        }
        lib_tasks *tasks = new_tasks(1, (lib_task_options){.window = 2 * TERMS, .fusion = fusion});
        sum_terms(tasks, TERMS, 0, &part);
        assert_int_equal(lib_tasks_get_report(tasks).tasks, 2 * ((TERMS + fusion - 1) / fusion));
        lib_tasks_destroy(tasks);
    }
}

// ---- Events ----

typedef struct {
    lib_event *_Atomic event;
    int code, value, seen;
} late_value;

static int await_value(lib_task *self, void *const arguments[]) {
    ((late_value *)arguments[0])->event = lib_task_detach(self);
    return 0;
}

static int read_value(lib_task *self, void *const arguments[]) {
    late_value *late = arguments[0];
    late->seen = late->value + lib_task_cancelled(self);
    return 0;
}

static void deliver(void *argument) {
    late_value *late = argument;
    lib_event *event = atomic_exchange(&late->event, NULL);
    late->value = event ? 100 : late->value;
    if (event)
        lib_event_fulfil(event, late->code);
}

// A large call on the scheduler's context must not wait for its workers.
static void *deliver_after_a_call(void *argument) {
    const test_case c = case_of("m=1100 n=1100 k=2");
    problem p = problem_new(find_routine("dgemm"), &c, NULL);
    while (!((late_value *)argument)->event)
        usleep(100);
    find_routine("dgemm")->call(ctx, &p);
    lib_context_release(ctx);
    deliver(argument);
    problem_free(&p);
    return NULL;
}

static void an_event_releases_or_cancels_the_dependants(void **state) {
    (void)state;
    for (int variant = 0; variant < 8; variant++) {
        lib_tasks *tasks =
            new_tasks(1 + variant / 4, (lib_task_options){.window = 1 + variant / 4});
        late_value late = {.code = variant % 2 * 5};
        pthread_t thread = 0;
        if (variant & 2)
            pthread_create(&thread, NULL, deliver_after_a_call, &late);
        else
            assert_int_equal(lib_tasks_poll(tasks, deliver, &late), 0);
        lib_task_insert(tasks, await_value, 1, &(lib_argument){LIB_OUTPUT, &late, .bytes = 1},
                        NULL);
        lib_task_insert(tasks, read_value, 1, &(lib_argument){LIB_INPUT, &late, .bytes = 1},
                        &(lib_task_traits){.always_runs = true});
        assert_int_equal(lib_tasks_wait(tasks), late.code);
        assert_int_equal(late.seen, 100 + late.code);
        if (variant & 2)
            pthread_join(thread, NULL);
        lib_tasks_destroy(tasks);
    }
}

// ---- Limits ----

static int count_run(lib_task *self, void *const arguments[]) {
    (void)self;
    return ++*(char *)arguments[0] == 1 ? 0 : 9;
}

// Also when more has failed than the window can remember.
static void memory_does_not_grow_with_the_tasks(void **state) {
    (void)state;
    enum { TASKS = SANITIZED ? 20000 : 1000000 };
    static char runs[TASKS];
    lib_tasks *tasks = new_tasks(2, (lib_task_options){.window = 50});
    for (int round = 0; round < 2; round++) {
        size_t held = 0;
        for (int i = 0; i < TASKS; i++) {
            lib_task_insert(tasks, count_run, 1, &(lib_argument){LIB_INOUT, &runs[i], .bytes = 1},
                            NULL);
            held = i == 0 ? mallinfo2().uordblks : held;
        }
        assert_int_equal(mallinfo2().uordblks, held);
        assert_int_equal(lib_tasks_wait(tasks), 9 * round);
        assert_true(runs[100] == 1 + round && runs[TASKS - 1] == 1);
    }
    lib_tasks_destroy(tasks);
    arena counter = {NULL, 0};
    scheduler_open((lib_task_options){.window = 1}, 1, &counter);
    assert_in_range(counter.used, 1, SMALLEST_SCHEDULER_BYTES);
}

static int insert_from_a_task(lib_task *self, void *const arguments[]) {
    (void)self;
    return lib_task_insert(arguments[0], count_run, 0, NULL, NULL) + lib_tasks_wait(arguments[0]);
}

static void bad_input_is_refused_and_fails_the_wait(void **state) {
    (void)state;
    char x[LIB_MAX_TASK_VALUES + 1] = {0};
    const lib_argument sum = {LIB_REDUCTION, x, 1, .add = add_bytes};
    const lib_argument bad[][2] = {
        {{(lib_access)7, x, .bytes = 1}},           {{LIB_INPUT, NULL, .bytes = 1}},
        {{LIB_VALUE, x, .bytes = sizeof x}},        {{LIB_INPUT, x, 2, 2, .stride = 1}},
        {{LIB_INPUT, x, 2, SIZE_MAX, .stride = 2}}, {lib_block(LIB_INPUT, x, -1, 1, 1, 1)},
        {{LIB_REDUCTION, x, .bytes = 1}},           {sum, sum}};
    lib_tasks *tasks = NULL;
    assert_int_equal(lib_tasks_create(ctx, &(lib_task_options){.window = -1}, &tasks), -1);
    assert_int_equal(lib_tasks_create(ctx, NULL, NULL), -2);
    assert_int_equal(lib_task_insert(NULL, count_run, 0, NULL, NULL), -1);
    tasks = new_tasks(2, (lib_task_options){0});
    for (size_t i = 0; i < COUNT(bad); i++) {
        assert_int_equal(lib_task_insert(tasks, count_run, 2, bad[i], NULL), -4);
        lib_task_insert(tasks, count_run, 1, &(lib_argument){LIB_INOUT, x, .bytes = 1}, NULL);
        assert_int_equal(lib_tasks_wait(tasks), -4);
        assert_int_equal(x[0], 0);
    }
    assert_int_equal(lib_task_insert(tasks, NULL, 0, NULL, NULL), -2);
    assert_int_equal(lib_task_insert(tasks, count_run, LIB_MAX_TASK_ARGUMENTS + 1, NULL, NULL), -3);
    assert_int_equal(lib_tasks_wait(tasks), -2);
    lib_task_insert(tasks, insert_from_a_task, 1, &(lib_argument){LIB_NO_DEPENDENCY, .data = tasks},
                    NULL);
    assert_int_equal(lib_tasks_wait(tasks), -2);
    if (!SANITIZED) { // which end a program that asks for so much
        lib_task_insert(tasks, count_run, 1,
                        &(lib_argument){LIB_SCRATCH, .bytes = (size_t)1 << 58U}, NULL);
        assert_int_equal(lib_tasks_wait(tasks), LIB_ERR_NO_MEMORY);
    }
    lib_tasks_destroy(tasks);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_give_their_sequential_result),
        cmocka_unit_test(policies_and_priorities_set_the_order),
        cmocka_unit_test(tiles_that_share_no_byte_run_together_where_they_were_written),
        cmocka_unit_test(the_bits_of_a_reduction_follow_only_from_its_fusion),
        cmocka_unit_test(an_event_releases_or_cancels_the_dependants),
        cmocka_unit_test(memory_does_not_grow_with_the_tasks),
        cmocka_unit_test(bad_input_is_refused_and_fails_the_wait),
    };
    ctx = new_context(1, 0);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    lib_context_destroy(ctx);
    return failed;
}
