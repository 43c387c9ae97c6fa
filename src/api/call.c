#include "api/call.h"

#include <stdarg.h>
#include <stdio.h>

void call_report(const library_call *call, int info, const char *format, ...) {
    const int64_t elapsed_ns = clock_nanoseconds() - call->started_ns;
    char routine[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(routine, sizeof routine, format, arguments);
    va_end(arguments);
    fprintf(stderr, "tilelib: %s kernel=%s threads=%d info=%d seconds=%.3e\n", routine,
            call->kernels->name, call->team.most_workers, info, 1e-9 * (double)elapsed_ns);
}
