// The worker threads of a context. The calling thread is member 0.
#ifndef RUNTIME_TEAM_H
#define RUNTIME_TEAM_H

#include <fenv.h>
#include <pthread.h>
#include <stdint.h>

typedef void team_job(void *argument, int member);

typedef struct seat seat;

// All but team_init and team_forget need `lock`.
typedef struct {
    pthread_mutex_t lock;
    seat *seats;
    int size; // members, the caller included

    team_job *job;
    void *argument;
    int members;
    fenv_t environment;
} thread_team;

void team_init(thread_team *team);

// Starts threads until there are `members`, or the system refuses. Returns how many can be had.
int team_grow(thread_team *team, int members);

// Runs the job on that many members, in the caller's floating-point environment.
void team_run(thread_team *team, int members, team_job *job, void *argument);

// Ends the threads. The team can grow again.
void team_stop(thread_team *team);

// For the child of a fork, where the threads are gone and the lock may be held.
void team_forget(thread_team *team);

// How long a member spins before it sleeps.
int64_t team_spin_ns(int members);

#endif
