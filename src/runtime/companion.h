// Marks a function of the core that the companion libraries call. It is exported under a name that
// says it is not for users, and may change with any version.
#ifndef RUNTIME_COMPANION_H
#define RUNTIME_COMPANION_H

#define FOR_COMPANIONS(name) __asm__("lib_internal_" #name) __attribute__((visibility("default")))

#endif
