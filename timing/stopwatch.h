// Times calls of one problem, by tilelib or by a reference, so that neither disturbs the other.
#ifndef TIMING_STOPWATCH_H
#define TIMING_STOPWATCH_H

#include "driver/problem.h"
#include "reference.h"

typedef struct {
    lib_context *ctx;         // if it is tilelib
    const reference *library; // if it is not
    int threads;
} contender;

enum { MOST_COPIES = 32 };

// Short calls are timed in a row, each on its own copy, so that the clock's cost is spread.
typedef struct {
    const routine *routine;
    const problem *original;
    problem copies[MOST_COPIES];
    int copy_count;
    int info; // of tilelib's last call
} stopwatch;

stopwatch stopwatch_new(const routine *r, const problem *original);
void stopwatch_free(stopwatch *s);

// Both give the seconds of a call, and leave its result in copies[0].
double time_single_call(stopwatch *s, const contender *who);
// The median of as many warm calls as fit in about 30 ms, or one long call.
double time_warm_calls(stopwatch *s, const contender *who);

// Both, in that order. A first call of half a second stands for the warm ones too.
typedef struct {
    double first, warm;
} trial_times;

trial_times time_trial(stopwatch *s, const contender *who);

// Call before and after loading the references.
void remember_affinity(void);
void restore_affinity(void);

#endif
