// Writes events in Chrome's trace format, which Perfetto opens: a rank is a process, and a lane a
// thread. Times are printed as whole numbers, since the locale may have another decimal point.
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "runtime/trace.h"

static void open_file(trace_file *file, int rank) {
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, rank > 0 && file->is_per_rank ? "%s.%d" : "%s", file->path, rank);
    file->stream = fopen(path, "we");
    file->has_failed = !file->stream;
}

void name_trace_lane(char *name, size_t size, int lane) {
    static const char *const roles[] = {"diagonal", "panel",  "update",
                                        "update",   "upload", "download"};
    if (lane >= STREAM_LANES)
        snprintf(name, size, "GPU %d %s", (lane - STREAM_LANES) / 6,
                 roles[(lane - STREAM_LANES) % 6]);
    else
        snprintf(name, size, lane == MESSAGE_LANE ? "messages" : "thread %d", lane);
}

static void name_lane(FILE *out, const trace_event *e) {
    char name[40];
    name_trace_lane(name, sizeof name, e->lane);
    fprintf(out,
            "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"%"
            "s\"}},\n",
            e->rank, e->lane, name);
}

static void write_time(FILE *out, const char *key, int64_t ns) {
    ns = ns > 0 ? ns : 0;
    fprintf(out, ",\"%s\":%" PRId64 ".%03d", key, ns / 1000, (int)(ns % 1000));
}

// Messages overlap each other, so each is a pair of asynchronous events.
static void write_event(trace_file *file, const trace_event *e) {
    static const char *const kinds[] = {"kernel", "wait", "message"};
    FILE *out = file->stream;
    const bool is_message = e->kind == TRACE_MESSAGE;
    for (int part = 0; part <= is_message; part++) {
        fprintf(out, "{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d",
                is_message ? "be"[part] : 'X', kinds[e->kind], e->name, e->rank, e->lane);
        write_time(out, "ts", (part == 0 ? e->start_ns : e->end_ns) - file->origin_ns);
        if (is_message)
            fprintf(out, ",\"id2\":{\"local\":\"%" PRId64 "\"},\"args\":{\"peer\":%d,\"bytes\":%d}",
                    file->messages, e->peer, e->bytes);
        else
            write_time(out, "dur", e->end_ns - e->start_ns);
        fputs("},\n", out);
    }
    file->messages += is_message;
}

void write_trace(void *file, const trace_event *events, size_t count) {
    trace_file *f = file;
    if (!f->stream && !f->has_failed) {
        open_file(f, count > 0 ? events->rank : 0);
        f->has_failed = !f->stream || fputs("[\n", f->stream) < 0;
    }
    if (!f->stream)
        return;
    bool is_named[MOST_TRACED_STREAMS] = {false};
    for (const trace_event *e = events; count > 0 && e < events + count; e++) {
        if (e->lane >= STREAM_LANES && !is_named[e->lane - STREAM_LANES]) {
            is_named[e->lane - STREAM_LANES] = true;
            name_lane(f->stream, e);
        }
        if (is_shown(e))
            write_event(f, e);
    }
    if (count == 0)
        fputs("{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"tilelib\"}}"
              "\n]\n",
              f->stream);
    f->has_failed |= ferror(f->stream) != 0;
    if (count == 0) {
        f->has_failed |= fclose(f->stream) != 0;
        f->stream = NULL;
    }
}
