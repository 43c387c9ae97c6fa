#include "model/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static driver_option options[OPTIONS] = {
    [TILES] = {.spec = {"tiles", WHOLE, NULL, 1, 1e6, .help = "a side, instead of --n"}},
    [ORDER] = {.spec = {"n", WHOLE, NULL, 1, 1e6,
                        .help = "order; tiles are then the library's choice"}},
    [NB] = {.spec = {"nb", WHOLE, "256", 1, 65536,
                     .help = "size of those of --tiles and --weights"}},
    [WORKERS] = {.spec = {"workers", WHOLE, "2", 1, LIB_MAX_THREADS, .help = "P"}},
    [RANKS] = {.spec = {"ranks", WHOLE, "4", 1, 4096, .help = "plan: at most"}},
    [BANDWIDTH] = {.spec = {"bandwidth", REAL, NULL, 1e-9, 1e9,
                            .help = "GB/s of the bus (default: free), or of a rank's link (10)"}},
    [LATENCY] = {.spec = {"latency", REAL, "2", 0, 1e9, .help = "plan: microseconds a message"}},
    [GFLOPS] = {.spec = {"gflops", REAL, NULL, 1e-9, 1e9,
                         .help = "plan: of a rank (default: one thread's, measured)"}},
    [MEMORY] = {.spec = {"memory", REAL, NULL, 0, 1e9,
                         .help = "plan: the workspace cap of a rank, in MiB"}},
    [WORDS] = {.spec = {"words", REAL, NULL, 1, 1e18,
                        .help = "bounds: S, a worker's memory, for the bounds on traffic"}},
    [WEIGHTS] = {.spec = {"weights", REAL, NULL, 0, 1e18,
                          .help = "ms of potrf,trsm,syrk,gemm on tiles (default: measured)"}},
    [SHARED] = {.spec = {"shared", SWITCH, .help = "plan: the ranks share one link"}},
    [CSV] = {.spec = {"csv", SWITCH, .help = "print CSV"}},
    [SVG] = {.spec = {"svg", PATH,
                      .help = "also plot the times, against the last option that has a list"}},
};

static _Noreturn void print_help(void) {
    printf("Usage: tilelib-model COMMAND ROUTINE [--OPTION VALUES]...\n\n"
           "Predicts from the recorded graphs of tilelib's pipelines.\n"
           "  bounds potrf|getrf|geqrf  lower bounds on the makespan, and on the traffic\n"
           "  schedule potrf            the static schedule beside StarPU's policies\n"
           "  plan potrf|gemm           layouts across ranks, the quickest first\n\n");
    for (const driver_option *o = options; o < options + OPTIONS; o++)
        print_option(&o->spec);
    printf("\nExamples:\n"
           "  tilelib-model bounds potrf --tiles 30 --workers 30 --weights 1,3,3,6 --csv\n"
           "  tilelib-model schedule potrf --tiles 30 --nb 2048 --workers 8 --weights 12,3,1,2 "
           "--bandwidth 10,100,1000\n"
           "  tilelib-model plan potrf --n 50000 --ranks 64 --gflops 500 --bandwidth 2.5\n");
    exit(EXIT_SUCCESS);
}

static void check_request(const model_request *q) {
    static const char *const routines[] = {" potrf getrf geqrf ", " potrf ", " potrf gemm "};
    static const uint64_t of_graphs = USES(TILES) | USES(NB) | USES(WORKERS) | USES(WEIGHTS);
    static const uint64_t own[] = {of_graphs | USES(WORDS), of_graphs | USES(BANDWIDTH),
                                   USES(RANKS) | USES(BANDWIDTH) | USES(LATENCY) | USES(GFLOPS) |
                                       USES(MEMORY) | USES(SHARED)};
    char word[32];
    snprintf(word, sizeof word, " %s ", q->routine);
    if (!strstr(routines[q->command], word) || strchr(q->routine, ' '))
        die("this command takes one of%sand not '%s'", routines[q->command], q->routine);
    for (option_id id = 0; id < CSV; id++)
        if ((options[id].values.count > 0 || options[id].is_on) && id != ORDER &&
            !(own[q->command] & USES(id)))
            die("this command takes no --%s; see tilelib-model --help", options[id].spec.name);
    if ((options[TILES].values.count > 0) == (options[ORDER].values.count > 0))
        die(q->command == PLAN ? "give --n" : "give either --tiles or --n");
    if (options[WEIGHTS].values.count % 4 != 0 || options[WEIGHTS].values.count > 4)
        die("--weights takes four times: of potrf, trsm, syrk and gemm");
    if (q->command == SCHEDULE && options[BANDWIDTH].values.count > 0 &&
        options[ORDER].values.count > 0)
        die("--bandwidth needs --tiles: with --n, a kernel reads several tiles at once");
}

model_request read_model_request(int argc, char **argv) {
    static const char *const commands[] = {"bounds", "schedule", "plan"};
    const driver model = {"tilelib-model", .options = options, .option_count = OPTIONS};
    const char *words[2] = {"", ""};
    size_t count = 0;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            print_help();
        if (strncmp(argv[i], "--", 2) == 0)
            i += read_option(NULL, &model, argv + i);
        else if (count < COUNT(words))
            words[count++] = argv[i];
        else
            die("'%s' is one word too many; see tilelib-model --help", argv[i]);
    }
    // The drivers' names for double precision will do.
    words[1] += strncmp(words[1], "pd", 2) == 0 ? 2 : words[1][0] == 'd';
    model_request q = {0, words[1], options};
    while (q.command <= PLAN && strcmp(words[0], commands[q.command]) != 0)
        q.command++;
    if (q.command > PLAN)
        die("name a command: bounds, schedule or plan; see tilelib-model --help");
    check_request(&q);
    return q;
}
