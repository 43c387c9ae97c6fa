// Messages as detached tasks.
//
// They start in any order, so each is tagged with its number among those between its two ranks. It
// also writes one of a few tokens, which keeps two with one tag apart and bounds those in flight.
#include "api/mpi/comm.h"

// The sender's code goes before the data, so that a failure reaches the receiver's dependants.
typedef struct {
    message parts[2];
    lib_comm *comm;
    lib_event *event;
    int code;
} task_message;

static void fulfil(message *part) {
    const task_message *m = part->argument;
    const bool carries_code = part == m->parts && part->kind == RECEIVE;
    lib_event_fulfil(m->event, m->comm->net.base.failed ? LIB_ERR_MPI : carries_code ? m->code : 0);
}

static int start_message(lib_task *self, void *const arguments[]) {
    task_message *m = arguments[0];
    m->code = lib_task_cancelled(self);
    m->parts[0].data = (char *)&m->code;
    for (message *part = m->parts; part < m->parts + 2; part++) {
        m->event = lib_task_detach(self);
        part->argument = m;
        hand_over(&m->comm->net.base, part);
    }
    return 0;
}

static void drive_messages(void *argument) {
    lib_comm *comm = argument;
    comm->net.base.progress(&comm->net.base, NULL);
}

static int insert_message(lib_tasks *tasks, lib_comm *comm, message_kind kind, const void *data,
                          size_t bytes, int peer) {
    int info = lib_tasks_poll(tasks, drive_messages, comm);
    if (info != 0 || !is_usable(comm))
        info = info ? info : LIB_ERR_MPI;
    else
        info = first_bad(5, (bool[]){true, true, data || bytes == 0,
                                     bytes <= comm->net.base.largest_message,
                                     peer >= 0 && peer < comm->net.base.size});
    if (info != 0)
        return refuse_task(tasks, info);

    int *count = &comm->counters[(TRANSPORT_COUNTERS + (int)kind) * comm->net.base.size + peer];
    *count = (*count + 1) % TASK_TOKENS;
    const message part = {kind, peer, .tag = 1 + *count, .completed = fulfil};
    task_message m = {{part, part}, .comm = comm};
    m.parts[0].bytes = sizeof m.code;
    m.parts[1].data = without_const(data);
    m.parts[1].bytes = bytes;
    const lib_argument arguments[] = {
        lib_bytes(LIB_VALUE, &m, sizeof m),
        lib_bytes(kind == SEND ? LIB_INPUT : LIB_OUTPUT, data, bytes),
        lib_bytes(LIB_INOUT, &comm->tokens[kind][(*count + peer) % TASK_TOKENS], 1)};
    return lib_task_insert(tasks, start_message, 3, arguments,
                           &(lib_task_traits){.on_caller = true, .always_runs = true});
}

int lib_task_send(lib_tasks *tasks, lib_comm *comm, const void *data, size_t bytes, int rank) {
    return insert_message(tasks, comm, SEND, data, bytes, rank);
}

int lib_task_receive(lib_tasks *tasks, lib_comm *comm, void *data, size_t bytes, int rank) {
    return insert_message(tasks, comm, RECEIVE, data, bytes, rank);
}
