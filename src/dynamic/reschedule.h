// Static pipelines on the dynamic scheduler: two values of an executor's `reschedule`.
#ifndef DYNAMIC_RESCHEDULE_H
#define DYNAMIC_RESCHEDULE_H

#include "runtime/pipeline.h"

int64_t execute_dynamic(executor *e, pipeline *p);
int64_t execute_fork_join(executor *e, pipeline *p);

#endif
