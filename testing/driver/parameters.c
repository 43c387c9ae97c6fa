#include "driver/parameters.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tilelib_task.h"

// The checks and the references use 32-bit BLAS, and a size plus its padding must fit.
#define LARGEST_SIZE 1e9

const parameter parameters[PARAMETERS] = {
    [P_MATRIX] = {"matrix", PATH, .help = "a Matrix Market file to use as A; repeat it for more"},
    [P_FAMILY] = {"family", WORD, "random", .words = "random,cond,graded,covariance",
                  .help = "how matrices are generated"},
    [P_COND] = {"cond", REAL, "1e8", 1, 1e300,
                .help = "condition number of cond, spread of graded; 1e4 in single precision"},
    [P_RANGE] = {"range", REAL, "0.1", 1e-300, 1e300, .help = "correlation length of covariance"},
    [P_NORM] = {"norm", WORD, "O", .words = "O,I,M,F", .help = "one, infinity, max, Frobenius"},
    [P_SIDE] = {"side", WORD, "L", .words = "L,R", .help = "side of the triangle"},
    [P_UPLO] = {"uplo", WORD, "L", .words = "L,U", .help = "triangle"},
    [P_TRANS] = {"trans", WORD, "N", .words = "N,T,C", .help = "op(A) or op(Q)"},
    [P_TRANSA] = {"transa", WORD, "N", .words = "N,T,C", .help = "op(A)"},
    [P_TRANSB] = {"transb", WORD, "N", .words = "N,T,C", .help = "op(B)"},
    [P_DIAG] = {"diag", WORD, "N", .words = "N,U", .help = "own or unit diagonal"},
    [P_M] = {"m", WHOLE, NULL, 0, LARGEST_SIZE, .help = "rows (default: n)"},
    [P_N] = {"n", WHOLE, "500", 0, LARGEST_SIZE, .help = "order, or columns"},
    [P_K] = {"k", WHOLE, NULL, 0, LARGEST_SIZE,
             .help = "depth, reflectors, or width of a pattern (default: n)"},
    [P_NRHS] = {"nrhs", WHOLE, "1", 0, LARGEST_SIZE, .help = "right-hand sides"},
    [P_COUNT] = {"count", WHOLE, "100", 0, 1e7, .help = "members of a batch"},
    [P_PATTERN] = {"pattern", WORD, "band", .words = "band,arrow,sparse", .help = "of the tiles"},
    [P_TILE] = {"tile", WHOLE, "96", 1, LIB_MAX_TILE_SIZE,
                .help = "largest tile of a pattern, or of tasks"},
    [P_LEAST] = {"least", WHOLE, "8", 0, LARGEST_SIZE,
                 .help = "smallest member of a batch, or tile of a pattern"},
    [P_POLICY] = {"policy", WORD, "priority", .words = "priority,eager,locality",
                  .help = "of tasks"},
    [P_WINDOW] = {"window", WHOLE, "1024", 1, LIB_MAX_WINDOW, .help = "K: most tasks in flight"},
    [P_FUSION] = {"fusion", WHOLE, "1", 1, LIB_FUSE_ALL,
                  .help = "R: steps of a reduction in one task"},
    [P_DIAGONALS] = {"diagonals", WHOLE, "3", 1, 1e6, .help = "of the band of pdpowers"},
    [P_VECTORS] = {"vectors", WHOLE, "9", 1, 1e6, .help = "of pdpowers: s + 1"},
    [P_FORM] = {"form", WORD, "replicated", .words = "classical,replicated",
                .help = "an exchange a product, or one in all"},
    [P_ALPHA] = {"alpha", REAL, "1", -DBL_MAX, DBL_MAX, .help = "alpha"},
    [P_BETA] = {"beta", REAL, "1", -DBL_MAX, DBL_MAX, .help = "beta"},
    [P_PHASE] = {"phase", REAL, "0", -7, 7,
                 .help = "angle of a complex alpha, and minus that of beta"},
    [P_PAD] = {"pad", WHOLE, "0", 0, LARGEST_SIZE, .help = "added to each leading dimension"},
    [P_SEED] = {"seed", WHOLE, "1", 0, 1e15, .help = "of the generated matrices"},
    // The words are in the order of their enums in tilelib_mpi.h.
    [P_LAYOUT] = {"layout", WORD, "auto", .words = "auto,2d,2.5d,sbc", .help = "of the matrices"},
    [P_GRID] = {"grid", WORD, .help = "PxQ or PxQxC ranks (default: the layout's choice)"},
    [P_ORDER] = {"order", WORD, "row", .words = "row,column", .help = "of the ranks in the grid"},
    [P_VARIANT] = {"variant", WORD, "auto", .words = "auto,A,B,C", .help = "stationary matrix"},
    [P_TREE] = {"tree", WORD, "binomial", .words = "binomial,flat,chain", .help = "of messages"},
    [P_MESSAGES] = {"messages", WORD, "panel", .words = "panel,tile", .help = "what one carries"},
    [P_SHARING] = {"sharing", WORD, "panels", .words = "panels,slices", .help = "among layers"},
    [P_DIAGONAL] = {"diagonal", WORD, "reduced", .words = "reduced,replicated",
                    .help = "tile of 2.5D Cholesky"},
    [P_LOOKAHEAD] = {"lookahead", WHOLE, NULL, 0, 4,
                     .help = "updates in flight (default: the library's)"},
    [P_DEPTH] = {"depth", WHOLE, "0", 0, LIB_MAX_TILE_SIZE, .help = "of an update; 0 is automatic"},
    [P_KERNEL] = {"kernel", WORD,
                  .help = "auto,amx,avx512,avx2,openblas,int8 (default: TILELIB_KERNEL)"},
    [P_ACCURACY] = {"accuracy", WORD, .words = "componentwise,normwise",
                    .help = "bound of emulated products"},
    [P_DEVICE] = {"device", WORD, .help = "a GPU's number, or several as 0+1 (default: none)"},
    [P_MEMORY] = {"memory", WORD, "pageable", .words = "pageable,pinned,device",
                  .help = "of the operands, with --device"},
    [P_DEVICE_CAP] = {"device-cap", REAL, NULL, 0, 1e9,
                      .help = "MiB of tiles on each GPU (default: no cap)"},
    [P_SCHED] = {"sched", WORD, "static", .words = "static,dynamic,forkjoin",
                 .help = "how threads share the steps"},
    [P_NB] = {"nb", WHOLE, "0", 0, LIB_MAX_TILE_SIZE, .help = "tile size; 0 is automatic"},
    [P_THREADS] = {"threads", WHOLE, NULL, 1, LIB_MAX_THREADS,
                   .help = "most threads (default: the library's)"},
};

enum { MOST_VALUES = 100000 };

static bool append(const parameter *p, value_list *list, value v, failure *why) {
    if (list->count == MOST_VALUES)
        return refuse(why, "--%s: more than %d values", p->name, MOST_VALUES);
    list->values = room_for_one_more(list->values, list->count, sizeof v);
    v.given = true;
    list->values[list->count++] = v;
    return true;
}

static bool parse_word(const parameter *p, const char *text, value_list *list, failure *why) {
    const size_t length = strlen(text);
    const char *spelling = p->words ? NULL : text;
    for (const char *word = p->words; word && *word; word += *word == ',') {
        size_t word_length = strcspn(word, ",");
        if (word_length == length && strncasecmp(word, text, length) == 0)
            spelling = word;
        word += word_length;
    }
    if (!spelling || length == 0 || length >= LONGEST_WORD)
        return refuse(why, "--%s: '%.40s' is not one of %s", p->name, text,
                      p->words ? p->words : p->help);
    value v = {0};
    memcpy(v.word, spelling, length);
    return append(p, list, v, why);
}

static bool parse_number(const parameter *p, const char *text, double *parsed, failure *why) {
    char *end = NULL;
    *parsed = strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(*parsed) ||
        (p->type == WHOLE && *parsed != floor(*parsed)))
        return refuse(why, "--%s: '%.40s' is not a %snumber", p->name, text,
                      p->type == WHOLE ? "whole " : "");
    return true;
}

static bool parse_range(const parameter *p, char *text, value_list *list, failure *why) {
    double start = 0;
    double step = 1;
    if (!parse_number(p, strsep(&text, ":"), &start, why))
        return false;
    double stop = start;
    if ((text && !parse_number(p, strsep(&text, ":"), &stop, why)) ||
        (text && !parse_number(p, text, &step, why)))
        return false;
    const double lowest = fmin(start, stop);
    const double highest = fmax(start, stop);
    if (lowest < p->least || highest > p->most)
        return refuse(why, "--%s: values must be from %.15g to %.15g", p->name, p->least, p->most);
    const double steps = (stop / 2 - start / 2) / step * 2; // the whole distance may overflow
    if (step == 0 || steps < 0)
        return refuse(why, "--%s: steps of %g never get from %g to %g", p->name, step, start, stop);
    // The slack keeps the end of 0:0.3:0.1, which rounding puts just out of reach, or just beyond.
    for (int i = 0; i <= steps + (p->type == REAL ? 1e-9 : 0); i++) {
        const double x = fmin(fmax(fma(i, step, start), lowest), highest);
        if (!append(p, list, (value){.number = x}, why))
            return false;
    }
    return true;
}

bool parse_values(const parameter *p, const char *text, value_list *list, failure *why) {
    if (p->type == PATH)
        return append(p, list, (value){.path = text}, why);
    const size_t size = strlen(text) + 1;
    char *copy = memcpy(allocate(size, 1), text, size);
    bool parsed = true;
    for (char *rest = copy; rest && parsed;) {
        char *item = strsep(&rest, ",");
        parsed = p->type == WORD ? parse_word(p, item, list, why) : parse_range(p, item, list, why);
    }
    free(copy);
    return parsed;
}

test_case default_case(void) {
    test_case c = {0};
    for (int id = 0; id < PARAMETERS; id++) {
        value_list list = {0};
        failure why;
        if (parameters[id].fallback &&
            parse_values(&parameters[id], parameters[id].fallback, &list, &why) && list.values)
            c.of[id] = list.values[0];
        c.of[id].given = false;
        free(list.values);
    }
    return c;
}

int choice_of(const test_case *c, parameter_id id) {
    const char *words = parameters[id].words;
    const char *chosen = strstr(words, c->of[id].word);
    int place = 0;
    for (; words < chosen; words++)
        place += *words == ',';
    return place;
}

void complete_sizes(test_case *c) {
    c->of[P_M].number = c->of[c->of[P_M].given ? P_M : P_N].number;
    c->of[P_K].number = c->of[c->of[P_K].given ? P_K : P_N].number;
}
