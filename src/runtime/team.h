// The worker threads of a context. The calling thread is member 0.
#ifndef RUNTIME_TEAM_H
#define RUNTIME_TEAM_H

#include <fenv.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef void team_job(void *argument, int member);

typedef struct seat seat;

typedef struct {
    pthread_mutex_t lock;
    seat *seats;
    int size; // members, the caller included
    bool is_lent;

    team_job *job;
    void *argument;
    int members;
    fenv_t environment;
} thread_team;

void team_init(thread_team *team);

// Never waits for a team that is lent: the caller may be what its job waits for.
bool team_lock(thread_team *team, bool wait);
void team_unlock(thread_team *team);

// Starts threads until there are `members`, or the system refuses. Returns how many can be had, and
// holds the lock if that is above 1.
int team_recruit(thread_team *team, int members, bool wait);

// Runs the job on that many recruited members, in the caller's floating-point environment.
void team_run(thread_team *team, int members, team_job *job, void *argument);

// Recruits, and starts the job on all but member 0. If it returns more than 1, the team is lent
// until team_take_back, which waits for the job to end.
int team_lend(thread_team *team, int members, team_job *job, void *argument);
void team_take_back(thread_team *team);

// Ends the threads, under the lock. The team can grow again.
void team_stop(thread_team *team);

// For the child of a fork, where the threads are gone and the lock may be held.
void team_forget(thread_team *team);

// How long a member spins before it sleeps.
int64_t team_spin_ns(int members);

#endif
