#include "compat/caller.h"

#include <link.h>
#include <stdatomic.h>
#include <stdint.h>

#include "kernels/symbol.h"

// The code of one loaded object. One that has been unloaded may linger, which changes no result.
typedef struct {
    uintptr_t start, end;
    const char *path;
    bool has_own_threads;
} code_segment;

enum { REMEMBERED = 64 };

// Each is written once, and then published.
static code_segment known[REMEMBERED];
static atomic_bool is_known[REMEMBERED];
static atomic_int taken;

static bool holds(const code_segment *segment, const void *address) {
    return (uintptr_t)address >= segment->start && (uintptr_t)address < segment->end;
}

// Widens a segment of one address to the one that holds it.
static int widen(struct dl_phdr_info *object, size_t size, void *found) {
    code_segment *segment = found;
    (void)size;
    for (const ElfW(Phdr) *h = object->dlpi_phdr; h < object->dlpi_phdr + object->dlpi_phnum; h++) {
        const uintptr_t start = object->dlpi_addr + h->p_vaddr;
        if (h->p_type == PT_LOAD && segment->start >= start &&
            segment->start < start + h->p_memsz) {
            *segment = (code_segment){start, start + h->p_memsz, object->dlpi_name, false};
            return 1;
        }
    }
    return 0;
}

static code_segment examine(const void *caller) {
    code_segment segment = {(uintptr_t)caller, (uintptr_t)caller + 1, "", false};
    dl_iterate_phdr(widen, &segment);
    void *object = *segment.path ? dlopen(segment.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!object)
        return segment;
    int (*threads)(void) = (int (*)(void))routine_in(object, "openblas_get_num_threads");
    segment.has_own_threads = threads && holds(&segment, dlsym(object, "dsytrd_")) && threads() > 1;
    dlclose(object);
    return segment;
}

// Callers past the last that is remembered are served.
bool has_own_threads(const void *caller) {
    const int count = taken;
    for (int i = 0; i < count && i < REMEMBERED; i++)
        if (is_known[i] && holds(&known[i], caller))
            return known[i].has_own_threads;
    const int slot = count < REMEMBERED ? taken++ : REMEMBERED;
    if (slot >= REMEMBERED)
        return false;
    known[slot] = examine(caller);
    is_known[slot] = true;
    return known[slot].has_own_threads;
}
