#include "api/mpi/comm.h"

#include <sched.h>
#include <stdlib.h>

int agree(lib_comm *comm, const opinion *own, int64_t *votes, size_t vote_count) {
    // The least of ~x is ~ the greatest x.
    enum { GREATEST = MOST_ARGUMENTS, INFO = 2 * MOST_ARGUMENTS, VOTES };
    int64_t least[VOTES + MOST_VOTES] = {[INFO] = own->info != 0 ? -own->info : INT64_MAX};
    for (int i = 0; i < MOST_ARGUMENTS; i++) {
        least[i] = own->marks[i];
        least[GREATEST + i] = ~own->marks[i];
    }
    for (size_t i = 0; i < vote_count; i++)
        least[VOTES + i] = votes[i];
    agree_on_least(&comm->net.base, least, sizeof least / sizeof least[0]);
    if (comm->net.base.failed)
        return LIB_ERR_MPI;
    for (size_t i = 0; i < vote_count; i++)
        votes[i] = least[VOTES + i];
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        if (least[i] != ~least[GREATEST + i])
            least[INFO] = min64(least[INFO], i + 1);
    return least[INFO] < INT64_MAX ? (int)-least[INFO] : 0;
}

static bool mpi_is_running(void) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

// Each CPU is divided among the ranks of this machine that may run on it.
static int find_cpu_share(MPI_Comm ranks, double *share) {
    enum { MOST_CPUS = 8 * CPU_SETSIZE };
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE] = {0};
    unsigned short users[MOST_CPUS];
    MPI_Comm machine = MPI_COMM_NULL;
    sched_getaffinity(0, sizeof mask, mask);
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++)
        users[cpu] = CPU_ISSET_S(cpu, sizeof mask, mask) != 0;
    int status = MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    if (status != MPI_SUCCESS)
        return status;
    status = MPI_Allreduce(MPI_IN_PLACE, users, MOST_CPUS, MPI_UNSIGNED_SHORT, MPI_SUM, machine);
    MPI_Comm_free(&machine);
    *share = 0;
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, sizeof mask, mask))
            *share += 1.0 / users[cpu] / CPU_COUNT_S(sizeof mask, mask);
    return status;
}

int lib_comm_create(lib_context *ctx, MPI_Comm ranks, lib_comm **comm) {
    MPI_Comm own = MPI_COMM_NULL;
    int size = 0;
    int is_inter = 0;
    double cpu_share = 1;
    if (comm)
        *comm = NULL;
    if (!mpi_is_running())
        return LIB_ERR_MPI;
    if (ranks == MPI_COMM_NULL || MPI_Comm_test_inter(ranks, &is_inter) != MPI_SUCCESS || is_inter)
        return -1;
    if (MPI_Comm_dup(ranks, &own) != MPI_SUCCESS)
        return LIB_ERR_MPI;

    MPI_Comm_size(own, &size);
    lib_comm *made = calloc(1, sizeof *made + (TRANSPORT_COUNTERS + 2) * (size_t)size *
                                                  sizeof made->counters[0]);
    int info = !comm ? -2 : !made ? LIB_ERR_NO_MEMORY : 0;
    if (find_cpu_share(own, &cpu_share) != MPI_SUCCESS ||
        MPI_Allreduce(MPI_IN_PLACE, &info, 1, MPI_INT, MPI_MIN, own) != MPI_SUCCESS)
        info = LIB_ERR_MPI;
    if (info != 0 || !made || !comm) {
        free(made);
        MPI_Comm_free(&own);
        return info;
    }
    mpi_transport_open(&made->net, own, made->counters);
    int world_rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    trace_set_rank(world_rank);
    made->ctx = resolve_context(ctx);
    made->cpu_share = cpu_share;
    *comm = made;
    return 0;
}

void lib_comm_destroy(lib_comm *comm) {
    if (comm && mpi_is_running())
        MPI_Comm_free(&comm->net.comm);
    free(comm);
}

static bool is_within(int64_t x, int64_t least, int64_t most) {
    return x >= least && x <= most;
}

int lib_comm_set_options(lib_comm *comm, const lib_comm_options *options) {
    const lib_comm_options o = options ? *options : (lib_comm_options){0};
    const int64_t all[] = {o.variant,  o.tree,       o.messages, o.sharing,
                           o.diagonal, o.look_ahead, o.depth};
    const bool good = o.variant <= LIB_C_STATIONARY && o.tree <= LIB_TREE_CHAIN &&
                      o.messages <= LIB_MESSAGE_PER_TILE && o.sharing <= LIB_SHARE_SLICES &&
                      o.diagonal <= LIB_DIAGONAL_REPLICATED &&
                      is_within(o.look_ahead, LIB_NO_LOOK_AHEAD, LIB_MAX_LOOK_AHEAD) &&
                      is_within(o.depth, 0, LIB_MAX_TILE_SIZE);
    const opinion own = {good ? 0 : -1, {mark_of(all, sizeof all / sizeof all[0])}};
    const int info = is_usable(comm) ? agree(comm, &own, NULL, 0) : LIB_ERR_MPI;
    if (info == 0)
        comm->options = o;
    return info;
}

int comm_threads(const lib_comm *comm) {
    const settings *s = &comm->ctx->settings;
    const int threads = s->threads;
    return s->threads_given ? threads : (int)max64((int64_t)(threads * comm->cpu_share + 0.01), 1);
}

lib_comm_report lib_comm_get_report(const lib_comm *comm) {
    if (!comm)
        return (lib_comm_report){0};
    return (lib_comm_report){comm->net.base.bytes_sent, comm->net.base.messages_sent,
                             comm_threads(comm), comm->layers, comm->variant};
}

bool is_usable(const lib_comm *comm) {
    return comm && !comm->net.base.failed && mpi_is_running();
}
