# The tests, the sanitizers and the linters. Included by the Makefile.

CUDA_SOURCES := $(shell find src/gpu timing/cuda testing/doubles/cuda -name '*.c') $(wildcard testing/*/test_gpu*.c)
WITHOUT := $(if $(CUDA),,$(CUDA_SOURCES))
UNIT_OBJECTS := $(call objects,$(filter-out $(WITHOUT),$(wildcard testing/unit/test_*.c testing/unit/typed/test_*.c)))
UNIT := $(addprefix $(BUILD)/test/,$(basename $(notdir $(UNIT_OBJECTS))))
HARNESS := $(call objects,testing/unit/harness.c $(filter-out %/ranks.c,$(wildcard testing/record/*.c))) $(SERIAL_DRIVER)
ON_RANKS := $(if $(DIST),$(patsubst testing/%.c,$(BUILD)/test/%,$(filter-out $(WITHOUT),$(wildcard testing/mpi/test_*.c))))
SOAKS := $(BUILD)/test/stress/on_threads $(if $(DIST),$(BUILD)/test/stress/on_ranks)
EMULATED := $(if $(ISAS),$(addprefix $(BUILD)/emulated/test/, \
	test_accuracy test_arrays test_emulation test_emulated_routines \
	$(PRECISIONS:%=test_numbers-%) $(PRECISIONS:%=test_factors-%)))

.PHONY: test unit-programs test-programs emulated-programs asan-programs tsan-programs sanitize lint lint-format lint-warnings lint-tidy all-objects format

wrap = $(addprefix -Xlinker --wrap=,$(1))
INJECTED := $(BUILD)/test/test_resources $(BUILD)/test/mpi/test_failures $(SOAKS)
$(INJECTED): $(call objects,testing/stress/injection.c)
$(INJECTED): TEST_LIBS := $(call wrap,mmap munmap malloc calloc realloc aligned_alloc free \
	pthread_create pthread_join pthread_mutex_lock lib_internal_flag_post flag_await)
$(SOAKS): $(call objects,testing/stress/soak.c testing/stress/pivots.c)
$(BUILD)/test/mpi/test_scalapack: TEST_LIBS := -lscalapack-openmpi
$(BUILD)/test/test_messages: $(call objects,testing/record/ranks.c $(RANK_TEXTS))
# The back end's own objects on the double of CUDA, under the back end's name; and the peers on that.
CUDA_DOUBLE := $(BUILD)/test/double/libtilelib_cuda.so.$(VERSION)
$(CUDA_DOUBLE): $(call objects,$(filter src/% testing/doubles/%,$(CUDA_SOURCES)))
$(BUILD)/test/double/peers.so: $(call objects,$(filter timing/%,$(CUDA_SOURCES))) $(CUDA_DOUBLE)
$(CUDA_DOUBLE) $(BUILD)/test/double/peers.so:
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) -shared -Wl,-soname,$(@F) $^ $(CHECK_LIBS) -o $@
$(BUILD)/test/test_gpu $(BUILD)/test/mpi/test_gpu_ranks: $(CUDA_DOUBLE)
$(BUILD)/test/test_gpu $(BUILD)/test/mpi/test_gpu_ranks: private TEST_LIBS := $(CUDA_DOUBLE) -Wl,-rpath,$(abspath $(dir $(CUDA_DOUBLE)))
$(call objects,$(filter testing/doubles/%,$(CUDA_SOURCES))): OPTIMIZE := -fvisibility=default

$(foreach object,$(UNIT_OBJECTS),$(eval $(BUILD)/test/$(basename $(notdir $(object))): $(object)))
$(filter %/on_threads,$(SOAKS)): $(call objects,testing/stress/on_threads.c)
$(UNIT) $(filter %/on_threads,$(SOAKS)): $(HARNESS) $(CORE)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) $^ $(TEST_LIBS) -lcmocka $(CHECK_LIBS) -o $@

$(ON_RANKS) $(filter %/on_ranks,$(SOAKS)): $(BUILD)/test/%: $(BUILD)/obj/testing/%.o $(DRIVER) $(CORE) \
		$(call objects,testing/unit/harness.c testing/mpi/harness.c)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) $^ $(TEST_LIBS) -lcmocka $(MPI_LIBS) $(CHECK_LIBS) -o $@

PLAIN_PROGRAMS := $(BUILD)/test/unload $(BUILD)/test/plug_in
$(PLAIN_PROGRAMS): $(BUILD)/test/%: $(BUILD)/obj/testing/unit/%.o $(call objects,testing/driver/support.c)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) $^ -rdynamic $(CORE_LIBS) -o $@

unit-programs: $(UNIT) $(ON_RANKS)
test-programs: all unit-programs $(SOAKS) $(PLAIN_PROGRAMS) $(BUILD)/bin/simulate $(if $(CUDA),$(BUILD)/test/double/peers.so)

# The AVX-512 kernels again, on portable intrinsics, so that any CPU with AVX2 tests their logic.
emulated-programs: $(CORE)
	@$(if $(EMULATED),$(MAKE) --no-print-directory BUILD=$(BUILD)/emulated EMULATE_AVX512=1 \
		LENDER=$(BUILD) BORROWED='avx2 portable' CFLAGS=-O1 $(EMULATED))

test: test-programs emulated-programs
	@testing/run $(BUILD) all

# The kernels are instrumented for AVX2 only; the rest have the same sources.
SANITIZE_asan := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_tsan := -fsanitize=thread
SANITIZED = --no-print-directory BUILD=$(BUILD)/$* CFLAGS='-O1 -g1' SANITIZE='$(SANITIZE_$*)'
asan-programs tsan-programs: %-programs: $(CORE)
	@$(MAKE) $(SANITIZED) LENDER=$(BUILD) BORROWED='avx512 amx' unit-programs

sanitize: asan-programs tsan-programs
	@testing/run $(BUILD)/asan asan
	@testing/run $(BUILD)/tsan tsan

# The soak borrows no kernels, so all are instrumented.
.PHONY: soak soak-programs asan-soak-programs tsan-soak-programs fuzz test-huge
soak-programs: $(SOAKS)
asan-soak-programs tsan-soak-programs: %-soak-programs:
	@$(MAKE) $(SANITIZED) soak-programs

soak: asan-soak-programs tsan-soak-programs
	@testing/stress/soak $(SEED) $(or $(MINUTES),30) $(BUILD)/asan $(BUILD)/tsan

$(BUILD)/test/stress/huge: $(call objects,testing/stress/huge.c) $(SERIAL_DRIVER) $(STATIC)
	@mkdir -p $(@D)
	@$(LINK) $^ $(CHECK_LIBS) -o $@

test-huge: $(BUILD)/test/stress/huge
	@$<

# Clang instruments the parsers. The table of routines, and all behind it, is the plain build's.
PARSERS := $(addprefix testing/driver/,command_line.c parameters.c matrix_market.c)
FUZZERS := $(patsubst testing/stress/%.c,$(BUILD)/fuzz/%,$(wildcard testing/stress/fuzz_*.c))
$(BUILD)/fuzz/fuzz_matrix_market: private TEST_LIBS := $(call wrap,physical_memory_bytes)
$(FUZZERS): $(BUILD)/fuzz/%: testing/stress/%.c testing/stress/fuzz.h $(SERIAL_DRIVER) $(STATIC)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@clang -O1 -g $(LANGUAGE) $(WARNINGS) $(SANITIZE_asan) -fsanitize=fuzzer $< $(PARSERS) \
		$(filter-out $(call objects,$(PARSERS)),$(SERIAL_DRIVER)) $(STATIC) $(TEST_LIBS) $(CHECK_LIBS) -o $@

fuzz: $(FUZZERS)
	@testing/stress/fuzz $(SEED) $(or $(MINUTES),6) $(BUILD)/fuzz

C_FILES := $(shell find include src testing timing docs -name '*.[ch]')
PLAIN_SOURCES := $(filter-out $(WITHOUT) $(TYPED_SOURCES) $(INT8_SOURCES),$(filter %.c,$(C_FILES)))

# Between them, s and z take each branch of a typed source. The analyzer, which is slow, takes only z.
# One source shows AVX-512's header.
TYPED_TIDY := $(filter-out $(WITHOUT) $(SIMD_SOURCES),$(TYPED_SOURCES))
TIDY := $(PLAIN_SOURCES:%=tidy/d/-/%) $(foreach p,s z,$(TYPED_TIDY:%=tidy/$(p)/-/%)) \
	$(if $(ISAS),$(foreach p,s z,$(SIMD_SOURCES:%=tidy/$(p)/avx2/%) tidy/$(p)/avx512/src/kernels/simd/pack.c) \
	$(INT8_SOURCES:%=tidy/d/portable/%) tidy/d/amx/src/kernels/int8/passes.c)

lint: lint-format lint-warnings lint-tidy

lint-tidy: $(TIDY)

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

# Instead of this, .ci/run builds all-objects with WERROR=-Werror, for the warnings that need the optimizer.
lint-warnings:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/strict WERROR=-Werror CFLAGS='-O1 -fsyntax-only' all-objects

$(call objects,$(wildcard timing/openmp/*.c)): OPTIMIZE := -fopenmp
all-objects: $(CORE) $(call objects,$(filter-out $(SIMD_SOURCES) $(INT8_SOURCES) $(WITHOUT) docs/% %/simulate.c \
	$(if $(DIST),,$(DIST_SOURCES) $(SCALAPACK_SOURCES) timing/drop_in/% testing/mpi/% testing/driver/mpi/% %/on_ranks.c),$(filter %.c,$(C_FILES))))

# tidy/PRECISION/INSTRUCTION SET/SOURCE
tidy_word = $(word $(1),$(subst /, ,$*))
tidy/%:
	@clang-tidy --quiet $(if $(filter s/%,$*),'--checks=-clang-analyzer-*') \
		$(patsubst $(call tidy_word,1)/$(call tidy_word,2)/%,%,$*) -- $(if $(filter %/simulate.c,$*),-isystem /usr/include/smpi) $(LANGUAGE) $(WARNINGS) \
		-Xclang -analyzer-config -Xclang max-nodes=50000 -fno-caret-diagnostics \
		$(if $(findstring /openmp/,$*),-fopenmp) -DPRECISION=$(call tidy_word,1) $(ISA_FLAGS_$(call tidy_word,2))

format:
	@clang-format -i $(C_FILES)
