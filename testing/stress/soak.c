#include "stress/soak.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/command_line.h"
#include "driver/distributed.h"
#include "runtime/clock.h"
#include "stress/injection.h"

enum { WATCHDOG_SECONDS = 300 };

static uint64_t whole_number(const char *text) {
    char *end = NULL;
    const uint64_t parsed = strtoull(text, &end, 10);
    if (end == text || *end != '\0' || *text == '-')
        die("'%s' is not a whole number", text);
    return parsed;
}

void soak(int argc, char **argv, soak_case *run_case) {
    if (argc != 4)
        die("give SEED FIRST_CASE SECONDS");
    uint64_t seed = whole_number(argv[1]);
    uint64_t index = whole_number(argv[2]);
    const double end_ns = (double)clock_nanoseconds() + 1e9 * (double)whole_number(argv[3]);
    const uint64_t key = random_bits(&seed);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    do {
        uint64_t random = key + index;
        random = random_bits(&random);
        alarm(WATCHDOG_SECONDS);
        printf("case %" PRIu64 ":", index++);
        run_case(&random);
        disturb(0, 0);
    } while (max_over_ranks((double)clock_nanoseconds() - end_ns) < 0);
}

// ---- Drawing ----

static void set_word(test_case *c, parameter_id id, const char *word, size_t length) {
    snprintf(c->of[id].word, LONGEST_WORD, "%.*s", (int)length, word);
}

static void draw_word(uint64_t *random, test_case *c, parameter_id id) {
    const char *word = parameters[id].words;
    for (int64_t seen = 1, at = 0; parameters[id].words[at]; at++)
        if (parameters[id].words[at] == ',' && one_in(random, (int)++seen))
            word = parameters[id].words + at + 1;
    set_word(c, id, word, strcspn(word, ","));
}

static void draw_number(uint64_t *random, test_case *c, parameter_id id, int64_t least,
                        int64_t most) {
    c->of[id].number = (double)random_between(random, least, most);
}

static const char *draw_kernel(uint64_t *random) {
    static const char *const kernels[] = {"amx",  "avx512",   "avx512", "avx2",
                                          "avx2", "openblas", "int8"};
    lib_context *probe = new_context(1, 0);
    const char *kernel = ONE_OF(random, kernels);
    while (lib_context_set_kernel(probe, kernel) != 0)
        kernel = ONE_OF(random, kernels);
    lib_context_destroy(probe);
    return kernel;
}

// Whether no operand would be long on both sides, nor the Gram matrix that checks a tile QR.
static bool may_be_long(const routine *r, const test_case *c, parameter_id id) {
    const operand_shapes shapes = shapes_of(r, c);
    for (int x = 0; x < shapes.count; x++)
        if (shapes.of[x][0] == id && shapes.of[x][1] == id)
            return false;
    return !r->methods && (id == P_M || !strstr(r->stem, "_tiled"));
}

// Skinny shapes have pipelines of their own. Returns the largest of the other sizes.
static int64_t draw_shape(uint64_t *random, const routine *r, test_case *c, int64_t largest) {
    static const int64_t divisors[] = {8, 8, 3, 3, 3, 2, 2, 1};
    const int64_t most = largest / ONE_OF(random, divisors);
    const parameter_id odd = (parameter_id)random_between(random, P_M, P_NRHS);
    *c = random_case(random, most);
    if (one_in(random, 25))
        c->of[odd].number = 0;
    else if (most <= largest / 8 && may_be_long(r, c, odd) && one_in(random, 2))
        draw_number(random, c, odd, largest, 16 * largest);
    return most;
}

static void print_case(const drawn_case *c) {
    const uint64_t shown = c->routine->parameters | USES(P_FAMILY) | USES(P_N) | USES(P_PHASE) |
                           USES(P_PAD) | USES(P_SEED) | USES(P_KERNEL) | USES(P_ACCURACY) |
                           USES(P_NB);
    printf(" %s", c->routine->name);
    for (int id = 0; id < PARAMETERS; id++) {
        const value *v = &c->parameters.of[id];
        if (!(shown & parameters_of(c->routine) & USES(id)))
            continue;
        if (parameters[id].type == WORD)
            printf(" --%s %s", parameters[id].name, v->word);
        else
            printf(" --%s %.15g", parameters[id].name, v->number);
    }
    if (c->cap < SIZE_MAX)
        printf(", under a cap of %zu bytes", c->cap);
    printf("\n");
    fflush(stdout);
}

drawn_case draw_case(uint64_t *random, const routine *r, int64_t largest) {
    static const parameter_id words[] = {P_NORM, P_PATTERN, P_POLICY, P_ACCURACY};
    drawn_case drawn = {r, .cap = SIZE_MAX};
    test_case *c = &drawn.parameters;
    const char *kernel = draw_kernel(random);
    const bool is_slow = strcmp(kernel, "int8") == 0 || r->parameters & USES(P_COUNT);
    // A few are large enough for the library's own tiles to be shared out.
    const bool is_large = !is_slow && one_in(random, 20);
    const int64_t most = draw_shape(random, r, c, largest * (is_slow ? 2 : is_large ? 8 : 3) / 3);
    set_word(c, P_KERNEL, kernel, strlen(kernel));
    for (size_t i = 0; i < COUNT(words); i++)
        if (r->parameters & USES(words[i]) || words[i] == P_ACCURACY)
            draw_word(random, c, words[i]);
    // Tiles are few enough along a side that the steps stay in the thousands.
    draw_number(random, c, P_TILE, most / 16 + 1, most);
    draw_number(random, c, P_LEAST, 0, most);
    draw_number(random, c, P_COUNT, 0, 2 + 600 / most);
    draw_number(random, c, P_WINDOW, 1, one_in(random, 2) ? 4 : 200);
    draw_number(random, c, P_FUSION, 1, 5);
    if (!is_large && !one_in(random, 4))
        draw_number(random, c, P_NB, most / 24 + 1, most / (one_in(random, 2) ? 6 : 2) + 1);
    if (one_in(random, 3))
        drawn.cap = (size_t)random_between(random, 0, INT64_C(1) << random_between(random, 10, 27));
    // Such a row has no scalars, and its check takes them as 1.
    if (!(r->parameters & USES(P_ALPHA))) {
        c->of[P_ALPHA].number = c->of[P_BETA].number = 1;
        c->of[P_PHASE].number = 0;
    }
    for (parameter_id id = P_NORM; id <= P_DIAG; id++)
        if (!(r->parameters & USES(id)))
            set_word(c, id, parameters[id].fallback, 1);
    if (strcmp(r->stem, "gecon") == 0)
        set_word(c, P_NORM, one_in(random, 2) ? "O" : "I", 1);
    limit_case(r, c);
    print_case(&drawn);
    return drawn;
}

lib_context *context_for(const drawn_case *c) {
    lib_context *ctx = new_context(1, size_of(&c->parameters, P_NB));
    assert_int_equal(lib_context_set_kernel(ctx, c->parameters.of[P_KERNEL].word), 0);
    assert_int_equal(lib_context_set_accuracy(ctx, c->parameters.of[P_ACCURACY].word), 0);
    assert_int_equal(lib_context_set_workspace_cap(ctx, c->cap), 0);
    return ctx;
}

void draw_timing(uint64_t *random, lib_context *ctx, int most_threads) {
    static const char *const schedules[] = {"static", "static", "dynamic", "forkjoin"};
    static const int odds[] = {0, 3, 20, 200};
    const uint64_t seed = random_bits(random);
    assert_int_equal(lib_context_set_threads(ctx, (int)random_between(random, 1, most_threads)), 0);
    assert_int_equal(lib_context_set_schedule(ctx, ONE_OF(random, schedules)), 0);
    disturb(seed, ONE_OF(random, odds));
}

void draw_refusals(uint64_t *random, int most) {
    const int first = (int)random_between(random, 1, most);
    refuse_requests(first, one_in(random, 2) ? first : INT32_MAX);
}
