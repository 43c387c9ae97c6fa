#include "driver/command_line.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static uint64_t device_parameters(const routine *r) {
    static const char *const stems[] = {"gemm", "syrk", "herk", "trsm", "potrf", "potrs", "posv"};
    for (size_t i = 0; i < COUNT(stems); i++)
        if (strcmp(r->stem, stems[i]) == 0)
            return USES(P_DEVICE) | USES(P_DEVICE_CAP) | (r->distributed ? 0 : USES(P_MEMORY));
    return 0;
}

uint64_t parameters_of(const routine *r) {
    const uint64_t of_all = USES(P_FAMILY) | USES(P_COND) | USES(P_RANGE) | USES(P_N) |
                            USES(P_SEED) | USES(P_KERNEL) | USES(P_ACCURACY) | USES(P_SCHED) |
                            USES(P_THREADS);
    const bool has_phase = r->precision & COMPLEX && r->parameters & USES(P_ALPHA);
    if (r->parameters & USES(P_FORM)) // a band has a layout of its own
        return r->parameters | of_all;
    return r->parameters | of_all | device_parameters(r) | (r->methods ? 0 : USES(P_MATRIX)) |
           USES(P_NB) | (has_phase ? USES(P_PHASE) : 0) |
           (r->distributed ? GRID_PARAMETERS : USES(P_PAD));
}

void print_option(const parameter *p) {
    printf("  --%-10s %s", p->name, p->help);
    if (p->words)
        printf(": %s", p->words);
    if (p->fallback)
        printf(" (default: %s)", p->fallback);
    printf("\n");
}

static void print_help(const driver *d) {
    printf("Usage: %s ROUTINE... [--OPTION VALUES]...\n\n%s\n\nRoutines, with the options "
           "that are their own. 'all' is the serial ones. 'pall' is the distributed\nones, which "
           "run under mpirun and also take --layout to --depth. 'sall', 'pzall' and so on "
           "are\nthose of one precision. 'irregular' is the batches and those that follow them.\n",
           d->name, d->summary);
    for (size_t i = 0; routine_at(i); i++) {
        const routine *r = routine_at(i);
        const routine *next = routine_at(i + 1);
        printf("%s%s", i > 0 && routine_at(i - 1)->stem == r->stem ? " " : "  ", r->name);
        if (next && next->stem == r->stem)
            continue;
        for (int id = 0; id < PARAMETERS; id++)
            if (r->parameters & USES(id))
                printf(" --%s", parameters[id].name);
        printf("\n");
    }
    printf("\nOptions take a list (64,100), a range (start:stop:step) or both. Every combination "
           "is run.\n");
    for (int id = 0; id < PARAMETERS; id++)
        print_option(&parameters[id]);
    for (size_t i = 0; i < d->option_count; i++)
        print_option(&d->options[i].spec);
    printf("  --csv        print CSV\n  --help, --version\n\nExamples:\n%s\n"
           "Exit status: 0 if all checks pass, 1 if one fails, 2 for bad input.\n",
           d->examples);
}

// By its own name, or as one of irregular, all, pall, dall, pzall and so on.
static bool is_named(const routine *r, const char *name) {
    const size_t prefix = r->distributed;
    if (is_irregular(r))
        return strcasecmp(name, r->name) == 0 || strcmp(name, "irregular") == 0;
    return strcasecmp(name, r->name) == 0 || strcmp(name, r->distributed ? "pall" : "all") == 0 ||
           (strncmp(name, r->name, prefix + 1) == 0 && strcmp(name + prefix + 1, "all") == 0);
}

static bool add_routines(request *q, const driver *d, char *names, failure *why) {
    while (names) {
        const char *name = strsep(&names, ",");
        const size_t before = q->routine_count;
        for (size_t i = 0; routine_at(i); i++) {
            if (!is_named(routine_at(i), name))
                continue;
            if (q->routine_count == MOST_ROUTINES)
                return refuse(why, "more than %d routines", MOST_ROUTINES);
            q->routines[q->routine_count++] = routine_at(i);
        }
        if (q->routine_count == before)
            return refuse(why, "no routine is called '%.40s'%s; see %s --help", name,
                          name[0] == 'p' && !find_routine("pdgemm") ? " in a build without MPI"
                                                                    : "",
                          d->name);
    }
    return true;
}

// Adds one to *at if the value is the next argument, which is NULL at the end of the command line.
static bool parse_option(request *q, const driver *d, char **argv, int *at, failure *why) {
    char *text = argv[*at];
    const char *name = strsep(&text, "=") + 2;
    for (size_t i = q ? 0 : PARAMETERS; i < PARAMETERS + d->option_count; i++) {
        driver_option *own = i < PARAMETERS ? NULL : &d->options[i - PARAMETERS];
        const parameter *p = own ? &own->spec : &parameters[i];
        if (strcmp(name, p->name) != 0)
            continue;
        if (own && p->type == SWITCH) {
            own->is_on = true;
            return !text || refuse(why, "--%s takes no value", name);
        }
        text = text ? text : argv[++*at];
        return text ? parse_values(p, text, own ? &own->values : &q->lists[i], why)
                    : refuse(why, "--%s needs a value", name);
    }
    return refuse(why, "unknown option --%.40s; see %s --help", name, d->name);
}

int read_option(request *q, const driver *d, char **arguments) {
    int taken = 0;
    failure why;
    if (!parse_option(q, d, arguments, &taken, &why))
        die("%s", why.text);
    return taken;
}

static bool options_apply(const request *q, const driver *d, failure *why) {
    uint64_t used = 0;
    if (q->routine_count == 0)
        return refuse(why, "name a routine, such as '%s dpotrf --n 1000'; see %s --help", d->name,
                      d->name);
    for (size_t i = 0; i < q->routine_count; i++) {
        used |= parameters_of(q->routines[i]);
        if (q->routines[i]->distributed != q->routines[0]->distributed)
            return refuse(why, "serial and distributed routines need a run each");
    }
    if (q->lists[P_DEVICE].count != 1 &&
        q->lists[P_DEVICE].count + q->lists[P_MEMORY].count + q->lists[P_DEVICE_CAP].count > 0)
        return refuse(why, "give one --device, such as 0, or 0+1 for two GPUs together");
    for (int id = 0; id < PARAMETERS; id++)
        if (q->lists[id].count > 0 && !(used & USES(id)))
            return refuse(why, "%s takes no --%s; see %s --help", q->routines[0]->name,
                          parameters[id].name, d->name);
    return true;
}

bool parse_command_line(const driver *d, int argc, char **argv, request *q, failure *why) {
    bool parsed = true;
    *q = (request){0};
    for (int i = 1; i < argc && parsed && q->wish == TO_RUN; i++) {
        char *argument = argv[i];
        if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0)
            q->wish = FOR_HELP;
        else if (strcmp(argument, "--version") == 0)
            q->wish = FOR_VERSION;
        else if (strcmp(argument, "--csv") == 0)
            q->csv = true;
        else if (strncmp(argument, "--", 2) == 0)
            parsed = parse_option(q, d, argv, &i, why);
        else if (argument[0] == '-')
            parsed = refuse(why, "options start with two dashes, unlike '%.40s'; see %s --help",
                            argument, d->name);
        else
            parsed = add_routines(q, d, argument, why);
    }
    return parsed && (q->wish != TO_RUN || options_apply(q, d, why));
}

void request_free(request *q) {
    for (int id = 0; id < PARAMETERS; id++)
        free(q->lists[id].values);
}

request read_command_line(const driver *d, int argc, char **argv) {
    request q;
    failure why;
    if (!parse_command_line(d, argc, argv, &q, &why))
        die("%s", why.text);
    if (q.wish == TO_RUN)
        return q;
    if (q.wish == FOR_HELP)
        print_help(d);
    else
        printf("%s %s\n", d->name, lib_version());
    request_free(&q);
    exit(EXIT_SUCCESS);
}
