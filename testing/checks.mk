# The tests, the sanitizers and the linters. Included by the Makefile.

UNIT := $(patsubst testing/unit/%.c,$(BUILD)/test/%,$(wildcard testing/unit/test_*.c))
HARNESS := $(call objects,testing/unit/harness.c $(wildcard testing/record/*.c)) $(SERIAL_DRIVER)
ON_RANKS := $(if $(DIST),$(patsubst testing/%.c,$(BUILD)/test/%,$(wildcard testing/mpi/test_*.c)))
EMULATED := $(if $(ISAS),$(addprefix $(BUILD)/emulated/test/, \
	test_accuracy test_numbers test_arrays test_factors test_emulation test_emulated_routines))

.PHONY: test test-programs emulated-programs sanitize sanitize-asan sanitize-tsan lint lint-format lint-warnings format

wrap = $(addprefix -Xlinker --wrap=,$(1))
$(BUILD)/test/test_resources: TEST_LIBS := $(call wrap,mmap aligned_alloc pthread_create lib_internal_flag_post)
$(BUILD)/test/mpi/test_failures: TEST_LIBS := $(call wrap,mmap malloc calloc realloc free)
$(BUILD)/test/mpi/test_scalapack: TEST_LIBS := -lscalapack-openmpi
$(BUILD)/test/test_messages: $(call objects,$(filter-out %/mpi_transport.c,$(wildcard src/dist/*.c)))
$(UNIT): $(BUILD)/test/%: $(BUILD)/obj/testing/unit/%.o $(HARNESS) $(CORE)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) $^ $(TEST_LIBS) -lcmocka $(CHECK_LIBS) -o $@

$(ON_RANKS): $(BUILD)/test/%: $(BUILD)/obj/testing/%.o $(DRIVER) $(CORE) \
		$(call objects,testing/unit/harness.c testing/mpi/harness.c)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) $^ $(TEST_LIBS) -lcmocka $(MPI_LIBS) $(CHECK_LIBS) -o $@

$(BUILD)/test/unload: $(call objects,testing/unit/unload.c testing/driver/support.c)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) $^ $(CORE_LIBS) -o $@

test-programs: all $(UNIT) $(ON_RANKS) $(BUILD)/test/unload

# The AVX-512 kernels again, on portable intrinsics, so that any CPU with AVX2 tests their logic.
emulated-programs:
	@$(if $(EMULATED),$(MAKE) --no-print-directory BUILD=$(BUILD)/emulated EMULATE_AVX512=1 $(EMULATED))

test: test-programs emulated-programs
	@testing/run $(BUILD) all

# With -j the two run side by side.
SANITIZE_asan := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_tsan := -fsanitize=thread
sanitize: sanitize-asan sanitize-tsan
sanitize-asan sanitize-tsan: sanitize-%:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/$* test-programs SANITIZE='-g1 $(SANITIZE_$*)'
	@testing/run $(BUILD)/$* sanitized

C_FILES := $(shell find include src testing timing docs -name '*.[ch]')
PLAIN_SOURCES := $(filter-out $(SIMD_SOURCES) $(INT8_SOURCES),$(filter %.c,$(C_FILES)))
TIDY := $(PLAIN_SOURCES:%=tidy/%) $(foreach isa,$(ISAS),$(ISA_SOURCES_$(isa):%=tidy-$(isa)/%))

lint: lint-format lint-warnings $(TIDY)

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-warnings:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/strict WERROR=-Werror test-programs

tidy/%:
	@clang-tidy --quiet $* -- $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics

define tidy_rule
tidy-$(1)/%:
	@clang-tidy --quiet $$* -- $$(LANGUAGE) $$(WARNINGS) -fno-caret-diagnostics $$(ISA_FLAGS_$(1))
endef
$(foreach isa,$(ISAS),$(eval $(call tidy_rule,$(isa))))

format:
	@clang-format -i $(C_FILES)
