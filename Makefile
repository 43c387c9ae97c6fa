# `make help` lists the targets.

VERSION := $(shell sed -n 's/^\#define LIB_VERSION "\(.*\)"/\1/p' include/tilelib.h)
SOVERSION := $(firstword $(subst ., ,$(VERSION)))

BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wdouble-promotion -Wundef -Wvla -Wformat=2 $(WERROR)
# No contraction: the same bits need every FMA to be written out. Not overridden by CFLAGS.
LANGUAGE = -std=c11 -D_GNU_SOURCE -pthread -ffp-contract=off -fno-math-errno -Iinclude -Isrc \
	-Itesting $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags openblas))
COMPILE = $(CC) $(CPPFLAGS) $(CFLAGS) $(LANGUAGE) $(WARNINGS) $(SANITIZE) -fPIC \
	-fvisibility=hidden -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -pthread
CORE_LIBS := -ldl -lm
CHECK_LIBS := -llapacke -lopenblas $(CORE_LIBS)

# These sources are compiled once for each instruction set, whose folders supply their headers.
ISAS := $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),avx2 avx512 portable amx)
SIMD_SOURCES := $(wildcard src/kernels/simd/*.c)
INT8_SOURCES := $(wildcard src/kernels/int8/*.c)
ISA_SOURCES_avx2 := $(SIMD_SOURCES)
ISA_SOURCES_avx512 := $(SIMD_SOURCES)
ISA_SOURCES_portable := $(INT8_SOURCES)
ISA_SOURCES_amx := $(INT8_SOURCES)
ISA_FLAGS_avx2 := -mavx2 -mfma -Isrc/kernels/avx2
ISA_FLAGS_avx512 := -mavx512f -mfma -Isrc/kernels/avx512
ISA_FLAGS_portable := $(ISA_FLAGS_avx2) -Isrc/kernels/portable
ISA_FLAGS_amx := $(ISA_FLAGS_avx512) -mavx512dq -mavx512bw -mavx512vl -mamx-tile -mamx-int8 \
	-mamx-bf16 -Isrc/kernels/amx
ifdef EMULATE_AVX512
CPPFLAGS += -DEMULATE_AVX512
ISA_FLAGS_avx512 := -mavx2 -mfma -Wno-psabi -Isrc/kernels/avx512 -include testing/doubles/avx512.h
ISA_FLAGS_amx := $(ISA_FLAGS_avx512) -Isrc/kernels/portable
endif

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
CORE_SOURCES := $(filter-out $(SIMD_SOURCES) $(INT8_SOURCES),$(wildcard src/*/*.c src/*/*/*.c))
CORE := $(foreach isa,$(ISAS),$(ISA_SOURCES_$(isa):src/kernels/%.c=$(BUILD)/obj/$(isa)/%.o)) \
	$(call objects,$(CORE_SOURCES))
DRIVER := $(call objects,$(wildcard testing/driver/*.c))

SHARED := $(BUILD)/lib/libtilelib.so
STATIC := $(BUILD)/lib/libtilelib.a
PROGRAMS := $(BUILD)/bin/tilelib-test $(BUILD)/bin/tilelib-time

.PHONY: all help deps demo install bench clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(SHARED) $(STATIC) $(PROGRAMS)

help:
	@echo 'make           the libraries and the drivers, in $(BUILD)/'
	@echo 'make deps      install the Debian packages that the other targets named with it need'
	@echo 'make demo      factor and multiply, beside OpenBLAS'
	@echo 'make test      every test'
	@echo 'make sanitize  the tests under ASan with UBSan, and under TSan'
	@echo 'make lint      clang-format, clang-tidy, and warnings as errors'
	@echo 'make bench     the tables of docs/performance.md; REFS="libmkl_rt.so ..." names the peers'
	@echo 'make install   under PREFIX=$(PREFIX); DESTDIR and LIBDIR work too'

# With `deps` among the goals, nothing is compiled before it is done, even under -j.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

TEST_PACKAGES := libcmocka-dev libsimde-dev libopenblas0-serial libopenblas0-openmp g++ cmake

deps:
	@scripts/install-packages gcc libc6-dev binutils pkg-config libopenblas-dev liblapacke-dev \
		$(if $(filter-out deps demo bench all install,$(MAKECMDGOALS)),$(TEST_PACKAGES)) \
		$(if $(filter lint,$(MAKECMDGOALS)),clang-format clang-tidy)

$(BUILD)/obj/%.o: %.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo '  CC  $<'
	@$(COMPILE) -c $< -o $@

define isa_rule
$$(BUILD)/obj/$(1)/%.o: src/kernels/%.c Makefile | $$(AFTER_DEPS)
	@mkdir -p $$(@D)
	@echo '  CC  $$< ($(1))'
	@$$(COMPILE) $$(ISA_FLAGS_$(1)) -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rule,$(isa))))

$(SHARED): $(CORE)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) -shared -Wl,-soname,$(@F).$(SOVERSION) $^ $(CORE_LIBS) -o $@.$(VERSION)
	@ln -sf $(@F).$(VERSION) $@.$(SOVERSION)
	@ln -sf $(@F).$(SOVERSION) $@

# One object with its internal symbols made local, so that they cannot clash with a user's.
$(STATIC): $(CORE)
	@mkdir -p $(@D)
	@echo '  AR  $@'
	@$(CC) -r -nostdlib $^ -o $(BUILD)/obj/tilelib.o
	@$(OBJCOPY) --localize-hidden $(BUILD)/obj/tilelib.o
	@$(AR) rcs $@ $(BUILD)/obj/tilelib.o

$(BUILD)/bin/tilelib-test: $(call objects,testing/tilelib-test.c)
$(BUILD)/bin/tilelib-time: $(call objects,$(wildcard timing/*.c))
$(PROGRAMS): $(DRIVER) $(STATIC)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) $(filter %.o,$^) $(STATIC) $(CHECK_LIBS) -o $@

demo: all
	@$(BUILD)/bin/tilelib-time dpotrf dgemm --n 64,300,2000 --rounds 3 --ref libopenblas.so.0
	@echo "A residual under 30 passes. 'ratio' is our speed over the system's OpenBLAS. If 'ref' names"
	@echo "Prescott, that OpenBLAS does not know this CPU and the ratio flatters us: see docs/performance.md."

REFS ?= libopenblas.so.0
bench: all
	@timing/bench $(BUILD) $(REFS)

FILL_IN = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@SOVERSION@|$(SOVERSION)|' \
	-e 's|@PREFIX@|$(realpath_of_prefix)|' -e 's|@LIBDIR@|$(realpath_of_libdir)|'
realpath_of_prefix = $(shell realpath -ms '$(PREFIX)')
realpath_of_libdir = $(shell realpath -ms '$(LIBDIR)')

install: all
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(LIBDIR)/cmake/tilelib'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include' include/*.h
	install -D -t '$(DESTDIR)$(PREFIX)/bin' $(PROGRAMS)
	install -m 644 -t '$(DESTDIR)$(LIBDIR)' $(STATIC) $(SHARED).$(VERSION)
	cp -P $(SHARED) $(SHARED).$(SOVERSION) '$(DESTDIR)$(LIBDIR)'
	$(FILL_IN) packaging/tilelib.pc.in >'$(DESTDIR)$(LIBDIR)/pkgconfig/tilelib.pc'
	for file in tilelib-config.cmake tilelib-config-version.cmake; do \
		$(FILL_IN) packaging/$$file.in >'$(DESTDIR)$(LIBDIR)'/cmake/tilelib/$$file || exit; done

clean:
	rm -rf $(BUILD)

-include testing/checks.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
