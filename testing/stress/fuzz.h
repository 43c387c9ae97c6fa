// What the targets of libFuzzer share.
#ifndef STRESS_FUZZ_H
#define STRESS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

// Its checks hold whatever CPPFLAGS say.
#undef NDEBUG
#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
