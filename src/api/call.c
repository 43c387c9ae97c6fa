#include "api/call.h"

#include <stdarg.h>
#include <stdio.h>

void call_report(const library_call *call, int info, const char *format, ...) {
    const int64_t elapsed_ns = clock_nanoseconds() - call->started_ns;
    char routine[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(routine, sizeof routine, format, arguments);
    va_end(arguments);
    const executor *e = &call->team.base;
    char extras[80] = "";
    if (e->emulated_flops > 0)
        snprintf(extras, sizeof extras, " emulated_flops=%.3e moduli=%d", e->emulated_flops,
                 e->moduli);
    else if (e->device_flops > 0)
        snprintf(extras, sizeof extras, " device_flops=%.3e", e->device_flops);
    fprintf(stderr, "tilelib: %s kernel=%s%s threads=%d info=%d seconds=%.3e\n", routine,
            call->kernels->name, extras, call->team.most_workers, info, 1e-9 * (double)elapsed_ns);
}
