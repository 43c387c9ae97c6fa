#include "runtime/team.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#include "runtime/flag.h"
#include "runtime/trace.h"
#include "tilelib.h"

// Members start and join each other along a binary tree, so no flag has more than one waiter.
struct seat {
    progress_flag start, done;
    int64_t jobs; // started so far; written by the parent
    thread_team *team;
    pthread_t thread;
    int member;
};

// Set, not inherited, because the limit that threads inherit may be too small for the kernels.
enum { STACK_BYTES = 4 << 20 };

// A sleeper takes tens of microseconds to wake, so it pays to spin across the gap between two
// calls. A team burns at most 4 ms in all before it sleeps.
int64_t team_spin_ns(int members) {
    return 4000000 / (members < 4 ? 4 : members);
}

static int end_of_children(const thread_team *team, int member) {
    return 2 * member + 3 < team->members ? 2 * member + 3 : team->members;
}

static void start_children(thread_team *team, int member) {
    for (int child = 2 * member + 1; child < end_of_children(team, member); child++) {
        team->seats[child].jobs++;
        trace_post((uintptr_t)&team->seats[child].start);
        flag_post(&team->seats[child].start);
    }
}

static void join_children(thread_team *team, int member) {
    for (int child = 2 * member + 1; child < end_of_children(team, member); child++) {
        const int64_t start_ns = trace_clock();
        flag_await(&team->seats[child].done, team->seats[child].jobs, team_spin_ns(team->members));
        trace_wait(start_ns, (uintptr_t)&team->seats[child].done);
    }
}

static void *serve(void *argument) {
    seat *own = argument;
    thread_team *team = own->team;
    int64_t spin_ns = team_spin_ns(own->member + 1);
    for (int64_t job = 1; flag_await(&own->start, job, spin_ns); job++) {
        trace_wait(trace_clock(), (uintptr_t)&own->start);
        fesetenv(&team->environment);
        spin_ns = team_spin_ns(team->members);
        start_children(team, own->member);
        team->job(team->argument, own->member);
        join_children(team, own->member);
        trace_post((uintptr_t)&own->done);
        flag_post(&own->done);
    }
    return NULL;
}

// Linux may queue a new thread behind its busy creator for milliseconds. So it starts on another of
// the creator's CPUs, and then gets them all.
static bool create_elsewhere(seat *own, pthread_attr_t *attributes) {
    cpu_set_t allowed;
    const int here = sched_getcpu();
    const bool steer =
        here >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
    if (steer) {
        cpu_set_t others = allowed;
        CPU_CLR((size_t)here, &others);
        pthread_attr_setaffinity_np(attributes, sizeof others, &others);
    }
    if (pthread_create(&own->thread, attributes, serve, own) != 0)
        return false;
    if (steer)
        pthread_setaffinity_np(own->thread, sizeof allowed, &allowed);
    return true;
}

// The thread starts with all signals blocked: they are the application's to handle. Faults stay
// open, for a program that maps its matrix in on demand or traps on Inf and NaN.
static bool start_thread(seat *own) {
    sigset_t blocked;
    sigset_t saved;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    const bool started = create_elsewhere(own, &attributes);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void team_init(thread_team *team) {
    team->seats = NULL;
    team_forget(team);
}

void team_forget(thread_team *team) {
    pthread_mutex_init(&team->lock, NULL);
    team->size = 1;
    team->is_lent = false;
}

static int grow(thread_team *team, int members) {
    if (!team->seats)
        team->seats = aligned_alloc(_Alignof(seat), LIB_MAX_THREADS * sizeof(seat));
    for (; team->seats && team->size < members; team->size++) {
        seat *own = &team->seats[team->size];
        *own = (seat){.team = team, .member = team->size};
        if (!start_thread(own))
            break;
    }
    return team->size < members ? team->size : members;
}

bool team_lock(thread_team *team, bool wait) {
    if ((wait ? pthread_mutex_lock(&team->lock) : pthread_mutex_trylock(&team->lock)) != 0)
        return false;
    const bool is_lent = team->is_lent;
    if (is_lent)
        team_unlock(team);
    return !is_lent;
}

void team_unlock(thread_team *team) {
    pthread_mutex_unlock(&team->lock);
}

int team_recruit(thread_team *team, int members, bool wait) {
    if (members == 1 || !team_lock(team, wait))
        return 1;
    members = grow(team, members);
    if (members == 1)
        team_unlock(team);
    return members;
}

static void start_job(thread_team *team, int members, team_job *job, void *argument) {
    team->job = job;
    team->argument = argument;
    team->members = members;
    fegetenv(&team->environment);
    start_children(team, 0);
}

void team_run(thread_team *team, int members, team_job *job, void *argument) {
    start_job(team, members, job, argument);
    job(argument, 0);
    join_children(team, 0);
}

int team_lend(thread_team *team, int members, team_job *job, void *argument) {
    members = team_recruit(team, members, true);
    if (members > 1) {
        team->is_lent = true;
        start_job(team, members, job, argument);
        team_unlock(team);
    }
    return members;
}

void team_take_back(thread_team *team) {
    join_children(team, 0);
    pthread_mutex_lock(&team->lock);
    team->is_lent = false;
    team_unlock(team);
}

void team_stop(thread_team *team) {
    for (int member = 1; member < team->size; member++)
        flag_abort(&team->seats[member].start);
    for (int member = 1; member < team->size; member++)
        pthread_join(team->seats[member].thread, NULL);
    seat *seats = team->seats;
    team->seats = NULL; // first, so that a fork never sees a freed pointer
    team->size = 1;
    free(seats);
}
