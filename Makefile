# `make help` lists the targets.

# What is built depends on what is installed. So `deps` comes first, and a second make does the rest.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
GOALS := $(filter-out deps,$(MAKECMDGOALS))
NATIVE := $(filter-out dist test-aarch64,$(or $(GOALS),all))
.PHONY: deps $(GOALS)
deps:
	@scripts/install-packages gcc libc6-dev binutils pkg-config libopenblas-dev liblapacke-dev \
		$(if $(filter-out demo,$(NATIVE)),libopenmpi-dev openmpi-bin) \
		$(if $(filter-out demo all install,$(NATIVE)),libscalapack-openmpi-dev) \
		$(if $(filter-out demo bench% all install gpu-check,$(NATIVE)),libsimgrid-dev) \
		$(if $(filter bench%,$(GOALS)),iproute2 python3-scipy) \
		$(if $(filter-out demo bench% all install,$(NATIVE)),libcmocka-dev libsimde-dev \
			libopenblas0-serial libopenblas0-openmp libblas3 liblapack3 libblas-test liblapack-test \
			scalapack-mpi-test gfortran g++ cmake) \
		$(if $(filter fuzz,$(GOALS)),clang libclang-rt-dev) \
		$(if $(filter dist,$(GOALS)),git) \
		$(if $(filter test-aarch64,$(GOALS)),gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user) \
		$(if $(filter lint%,$(GOALS)),clang-format clang-tidy)
	@$(if $(GOALS),$(MAKE) --no-print-directory $(GOALS))
$(GOALS): deps
	@:
else

VERSION := $(shell sed -n 's/^\#define LIB_VERSION "\(.*\)"/\1/p' include/tilelib.h)
SOVERSION := $(firstword $(subst ., ,$(VERSION)))

BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CFLAGS ?= -O2 -g
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
PKG_CONFIG ?= pkg-config

# MPI is used where it is found. MPI_PACKAGE=none leaves it out.
MPI_PACKAGE ?= mpi-c
MPI_LIBS := $(shell $(PKG_CONFIG) --silence-errors --libs $(MPI_PACKAGE) 2>/dev/null)
# So is CUDA's toolkit. CUDA_HOME=none leaves it out.
CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(shell command -v nvcc)),/usr/local/cuda)
CUDA := $(if $(wildcard $(CUDA_HOME)/include/cusolverDn.h),$(CUDA_HOME))
CUDA_LIBS := -L$(CUDA)/lib64 -Wl,-rpath,$(CUDA)/lib64 -lcusolver -lcublas -lcudart
system_headers = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags $(1) 2>/dev/null))
accepts = $(shell $(CC) $(1) -fsyntax-only -xc /dev/null 2>/dev/null && echo yes)

# Clang warns of each loop that it declines to unroll, which depends on its version and level.
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wcast-qual -Wdouble-promotion -Wundef -Wvla -Wformat=2 -Wno-psabi $(WERROR) \
	$(if $(call accepts,-Wpass-failed),-Wno-pass-failed)
# No contraction: the same bits need every FMA to be written out. Not overridden by CFLAGS.
LANGUAGE := -std=c11 -D_GNU_SOURCE -pthread -ffp-contract=off -fno-math-errno -Iinclude -Isrc \
	-Itesting -Itiming $(call system_headers,openblas) $(if $(filter-out /usr,$(CUDA)),-isystem $(CUDA)/include) \
	$(if $(MPI_LIBS),-DWITH_MPI $(call system_headers,$(MPI_PACKAGE)))
# GCC on x86 clears a struct with `rep stos`, which takes a tenth of the time of a small call.
# Views stay in registers only if it inlines their constructors early.
TUNING := $(if $(call accepts,-mstringop-strategy=libcall),-mstringop-strategy=libcall --param=early-inlining-insns=60)
COMPILE = $(CC) $(CPPFLAGS) $(CFLAGS) $(LANGUAGE) $(TUNING) $(WARNINGS) $(SANITIZE) -fPIC \
	-fvisibility=hidden $(OPTIMIZE) -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -pthread
CORE_LIBS := -ldl -lm
CHECK_LIBS := -llapacke -lopenblas $(CORE_LIBS)

# These sources are compiled once for each instruction set, whose folders supply their headers.
ISAS ?= $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)),avx2 avx512 portable amx)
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
ISA_FLAGS_avx512 := -mavx2 -mfma -Isrc/kernels/avx512 -include testing/doubles/avx512.h
ISA_FLAGS_amx := $(ISA_FLAGS_avx512) -Isrc/kernels/portable
endif

# These are compiled once for each precision, to name-s.o, name-d.o and so on.
PRECISIONS := s d c z
TYPED_SOURCES := $(SIMD_SOURCES) src/kernels/openblas/kernels.c $(shell find src testing timing -path '*/typed/*.c')
stems = $(foreach source,$(1),$(if $(filter $(source),$(TYPED_SOURCES)),$(PRECISIONS:%=$(source:.c=)-%),$(source:.c=)))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(call stems,$(1)))
DIST_SOURCES := $(wildcard src/dist/*.c src/api/mpi/*.c src/api/mpi/typed/*.c)
DIST := $(if $(MPI_LIBS),$(call objects,$(DIST_SOURCES)))
COMPAT_SOURCES := $(wildcard src/compat/*.c src/compat/typed/*.c)
SCALAPACK_SOURCES := $(wildcard src/compat/scalapack/*.c src/compat/scalapack/typed/*.c)
GPU_SOURCES := $(wildcard src/gpu/*.c src/gpu/typed/*.c)
CORE_SOURCES := $(filter-out src/compat/% src/gpu/% $(SIMD_SOURCES) $(INT8_SOURCES) $(DIST_SOURCES),$(wildcard src/*/*.c src/*/*/*.c))
# A build for the tests may take the kernels of the sets in BORROWED from the build in LENDER.
isa_objects = $(patsubst src/kernels/%,$(if $(filter $(1),$(BORROWED)),$(LENDER),$(BUILD))/obj/$(1)/%.o, \
	$(call stems,$(ISA_SOURCES_$(1))))
CORE := $(foreach isa,$(ISAS),$(call isa_objects,$(isa))) \
	$(call objects,$(CORE_SOURCES))
SERIAL_DRIVER := $(call objects,$(wildcard testing/driver/*.c testing/driver/rows/*.c testing/driver/typed/*.c))
MPI_DRIVER := $(filter-out %/one_rank.o,$(SERIAL_DRIVER)) $(call objects,$(wildcard testing/driver/mpi/*.c testing/driver/mpi/typed/*.c))
DRIVER := $(if $(DIST),$(MPI_DRIVER) $(DIST),$(SERIAL_DRIVER))

SHARED := $(BUILD)/lib/libtilelib.so
SHARED_MPI := $(if $(DIST),$(BUILD)/lib/libtilelib_mpi.so)
SHARED_LAPACK := $(BUILD)/lib/libtilelib_lapack.so
SHARED_SCALAPACK := $(if $(DIST),$(BUILD)/lib/libtilelib_scalapack.so)
SHARED_CUDA := $(if $(CUDA),$(BUILD)/lib/libtilelib_cuda.so)
CUDA_PEERS := $(if $(CUDA),$(BUILD)/lib/libtilelib_cuda_peers.so)
LIBRARIES := $(SHARED) $(SHARED_CUDA) $(CUDA_PEERS) $(SHARED_MPI) $(SHARED_LAPACK) $(SHARED_SCALAPACK)
STATIC := $(BUILD)/lib/libtilelib.a
DRIVERS := $(BUILD)/bin/tilelib-test $(BUILD)/bin/tilelib-time
PROGRAMS := $(DRIVERS) $(BUILD)/bin/tilelib-model

.PHONY: all help demo install dist test-aarch64 bench bench-survey bench-ranks bench-tasks bench-drop-in gpu-check simulate clean
.SUFFIXES:
.DELETE_ON_ERROR:
.SECONDARY:

all: $(LIBRARIES) $(STATIC) $(PROGRAMS)

help:
	@echo 'make           the libraries and the drivers, in $(BUILD)/; MPI_PACKAGE=none and CUDA_HOME=none leave those out'
	@echo 'make deps      install the Debian packages that the other targets named with it need'
	@echo 'make demo      factor and multiply, beside OpenBLAS'
	@echo 'make test      every test'
	@echo 'make sanitize  the tests under ASan with UBSan, and under TSan'
	@echo 'make soak      random cases with delays and failures, under the sanitizers; SEED=1 MINUTES=30'
	@echo 'make fuzz      libFuzzer on the Matrix Market reader and the options; SEED=1 MINUTES=6'
	@echo 'make test-huge  Cholesky past 2^31 entries under a workspace cap: 9 GB, and 10 minutes on two cores'
	@echo 'make test-aarch64  the unit tests, cross-built for 64-bit ARM, under QEMU'
	@echo 'make lint      clang-format, clang-tidy, and warnings as errors'
	@echo 'make bench     the tables of docs/performance.md; REFS="libmkl_rt.so ..." names the peers'
	@echo 'make bench-survey  only the survey: DRAWS cases of each routine from SEED, that match ONLY'
	@echo 'make bench-ranks  only those on MPI, with ScaLAPACK on the last of REFS'
	@echo 'make bench-tasks  only those on the dynamic scheduler'
	@echo 'make bench-drop-in  only NumPy and ScaLAPACK under the drop-ins, on the last of REFS'
	@echo 'make gpu-check DEVICE=0  without MPI: check and time the GPU code beside cuSOLVER and cuBLAS'
	@echo 'make simulate  potrf or gemm on simulated clusters; ROUTINE, ORDER, GFLOPS, LINK_GBS and RANKS set them'
	@echo 'make install   under PREFIX=$(PREFIX); DESTDIR and LIBDIR work too'
	@echo 'make dist      a tarball of the last commit, in $(BUILD)/'

# Everything is compiled again when MPI comes or goes.
CONFIGURATION := $(BUILD)/obj/$(if $(MPI_LIBS),with,without)-mpi.stamp
$(CONFIGURATION):
	@mkdir -p $(@D)
	@rm -f $(@D)/*.stamp
	@touch $@

# From the pattern of the objects, that of their sources, and the flags that set them apart.
define compile_rule
$$(BUILD)/obj/$(1): $(2) Makefile $$(CONFIGURATION)
	@mkdir -p $$(@D)
	@echo '  CC  $$@'
	@$$(COMPILE) $(3) -c $$< -o $$@
endef
compile_rules = $(eval $(call compile_rule,$(1)%.o,$(2)%.c,$(3))) $(foreach p,$(PRECISIONS), \
	$(eval $(call compile_rule,$(1)%-$(p).o,$(2)%.c,$(3) -DPRECISION=$(p))))
$(call compile_rules,,,)
$(foreach isa,$(ISAS),$(call compile_rules,$(isa)/,src/kernels/,$$(ISA_FLAGS_$(isa))))

# Paired into vectors, the fields of a view, or single entries, would stall on their own stores.
$(call objects,$(wildcard src/api/typed/*.c src/static/*.c) src/kernels/engine.c) \
	$(filter $(foreach p,$(PRECISIONS),%/simd/tiny-$(p).o %/simd/solve_small-$(p).o),$(CORE)): OPTIMIZE := -fno-tree-slp-vectorize

# Plain loops, which GCC vectorizes only at this level. A sanitizer would only make it slow to compile.
$(call objects,src/api/tasks.c src/kernels/typed/unblocked.c src/kernels/openblas/kernels.c) \
	$(filter $(foreach p,$(PRECISIONS),%/simd/table-$(p).o),$(CORE)): OPTIMIZE := $(if $(SANITIZE),,-O3) $(if $(TUNING),-fno-tree-loop-distribute-patterns)

$(SHARED): $(CORE)
$(SHARED): private LIBS := -Wl,-rpath,'$$ORIGIN' $(CORE_LIBS)
$(SHARED_CUDA): $(call objects,$(GPU_SOURCES))
$(CUDA_PEERS): $(call objects,$(wildcard timing/cuda/typed/*.c))
$(SHARED_CUDA) $(CUDA_PEERS): private LIBS := -Wl,--no-undefined $(CUDA_LIBS) -lm
$(SHARED_MPI): $(DIST) $(SHARED)
$(SHARED_MPI): private LIBS := -L$(BUILD)/lib -ltilelib -Wl,-rpath,'$$ORIGIN' $(MPI_LIBS) -lm
$(SHARED_LAPACK): $(call objects,$(COMPAT_SOURCES)) $(SHARED)
$(SHARED_LAPACK): private LIBS := -L$(BUILD)/lib -ltilelib -Wl,-rpath,'$$ORIGIN' $(CORE_LIBS)
$(SHARED_SCALAPACK): $(call objects,$(SCALAPACK_SOURCES) $(wildcard src/compat/*.c)) $(SHARED_MPI)
$(SHARED_SCALAPACK): private LIBS := -L$(BUILD)/lib -ltilelib_mpi -ltilelib -Wl,-rpath,'$$ORIGIN' $(MPI_LIBS) $(CORE_LIBS)
$(LIBRARIES):
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) -shared -Wl,-soname,$(@F).$(SOVERSION) -Wl,-Bsymbolic-functions $(filter %.o,$^) $(LIBS) -o $@.$(VERSION)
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
$(DRIVERS): $(DRIVER) $(STATIC)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) $(filter %.o,$^) $(STATIC) -Wl,-rpath,'$$ORIGIN/../lib' $(MPI_LIBS) $(CHECK_LIBS) -o $@

# It runs the texts of the pipelines, so it takes the objects with all their symbols.
RANK_TEXTS := $(filter-out %/mpi_transport.c,$(wildcard src/dist/*.c))
$(BUILD)/bin/tilelib-model: $(call objects,$(wildcard timing/model/*.c) $(RANK_TEXTS) \
		$(addprefix testing/record/,graph.c ranks.c recorder.c)) $(SERIAL_DRIVER) $(CORE)
	@mkdir -p $(@D)
	@echo '  LD  $@'
	@$(LINK) $^ $(CHECK_LIBS) -o $@

# SMPI loads a copy of the program for each rank, so it has only what the texts call.
$(BUILD)/bin/simulate: timing/cluster/simulate.c $(wildcard src/dist/*.c) \
		$(call objects,$(addprefix testing/,record/graph.c record/ranks.c record/recorder.c driver/support.c) \
		$(wildcard src/static/*.c src/static/emulated/*.c) src/kernels/engine.c src/kernels/crt.c \
		$(addprefix src/runtime/,flag.c trace.c)) $(call objects,$(RANK_TEXTS))
	@smpicc -O2 -Wl,-Bsymbolic-functions -std=c11 -D_GNU_SOURCE -DSMPI_NO_OVERRIDE_MALLOC -Iinclude -Isrc -Itesting $< src/dist/mpi_transport.c \
		$(filter %.o,$^) -lm -o $@
$(BUILD)/bin/draw: $(call objects,timing/cluster/draw.c timing/model/plot.c testing/driver/support.c)
	@$(LINK) $^ -lm -o $@

ROUTINE ?= potrf
ORDER ?= 20000
GFLOPS ?= 500
LINK_GBS ?= 2.5
RANKS ?= 16 32 64 128 256
simulate: all $(BUILD)/bin/simulate $(BUILD)/bin/draw
	@timing/cluster/run $(BUILD)/bin/simulate $(ROUTINE) $(ORDER) $(GFLOPS) $(LINK_GBS) $(RANKS) >$(BUILD)/simulated.csv
	@cat $(BUILD)/simulated.csv
	@$(BUILD)/bin/draw 'Simulated: pd$(ROUTINE), n = $(ORDER), $(GFLOPS) Gflop/s and $(LINK_GBS) GB/s a rank' \
		$(BUILD)/simulated.svg <$(BUILD)/simulated.csv

demo: all
	@$(BUILD)/bin/tilelib-time dpotrf dgemm --n 64,300,2000 --rounds 3 --ref libopenblas.so.0
	@echo "A residual under 30 passes. 'ratio' is our speed over the system's OpenBLAS. If 'ref' names"
	@echo "Prescott, that OpenBLAS does not know this CPU and the ratio flatters us: see docs/performance.md."

REFS ?= libopenblas.so.0
# OpenBLAS takes older kernels on a CPU that it does not know, which would flatter us.
ifneq ($(shell grep -m1 -ow avx512vl /proc/cpuinfo),)
demo bench bench-%: export OPENBLAS_CORETYPE ?= SkylakeX
endif
bench: all
	@$(MAKE) --no-print-directory bench-survey
	@timing/bench $(BUILD) $(REFS)
	@$(MAKE) --no-print-directory bench-tasks
	@$(MAKE) --no-print-directory bench-drop-in
	@$(if $(DIST),$(MAKE) --no-print-directory bench-ranks)

SEED ?= 1
DRAWS ?= 2
ONLY ?= $(if $(DIST),.,^[^r])
bench-survey: all
	@timing/bench-survey $(BUILD) $(SEED) $(DRAWS) '$(ONLY)' $(REFS)

bench-ranks: all
	@timing/bench-ranks $(BUILD) $(lastword $(REFS))

bench-tasks: all
	@$(CC) $(CFLAGS) $(LANGUAGE) -fopenmp timing/openmp/empty_tasks.c testing/driver/support.c $(STATIC) \
		$(CORE_LIBS) -o $(BUILD)/bin/empty_tasks
	@timing/bench-tasks $(BUILD) $(REFS)

bench-drop-in: all
	@timing/bench-drop-in $(BUILD) $(lastword $(REFS))

DEVICE ?= 0
gpu-check:
	@$(if $(CUDA),,echo 'There is no CUDA toolkit in $(CUDA_HOME): set CUDA_HOME.' >&2; false)
	@$(MAKE) --no-print-directory -s -j$$(nproc) BUILD=$(BUILD)/gpu MPI_PACKAGE=none >/dev/null
	@timing/gpu-check $(BUILD)/gpu $(DEVICE)

FILL_IN = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@SOVERSION@|$(SOVERSION)|' \
	-e 's|@MPI_PACKAGE@|$(MPI_PACKAGE)|' -e 's|@PREFIX@|$(realpath_of_prefix)|' -e 's|@LIBDIR@|$(realpath_of_libdir)|'
realpath_of_prefix = $(shell realpath -ms '$(PREFIX)')
realpath_of_libdir = $(shell realpath -ms '$(LIBDIR)')
DOCDIR = $(DESTDIR)$(PREFIX)/share/doc/tilelib

install: all
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(LIBDIR)/cmake/tilelib'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include' include/tilelib.h include/tilelib_task.h include/tilelib_irregular.h \
		include/tilelib_cuda.h include/tilelib.F90 include/tilelib_routines.inc $(if $(DIST),include/tilelib_mpi.h)
	install -D -t '$(DESTDIR)$(PREFIX)/bin' $(PROGRAMS)
	install -m 644 -t '$(DESTDIR)$(LIBDIR)' $(STATIC) $(LIBRARIES:=.$(VERSION))
	cp -P $(LIBRARIES) $(LIBRARIES:=.$(SOVERSION)) '$(DESTDIR)$(LIBDIR)'
	for file in tilelib.pc $(if $(DIST),tilelib-mpi.pc); do \
		$(FILL_IN) packaging/$$file.in >'$(DESTDIR)$(LIBDIR)'/pkgconfig/$$file || exit; done
	for file in tilelib-config.cmake tilelib-config-version.cmake; do \
		$(FILL_IN) packaging/$$file.in >'$(DESTDIR)$(LIBDIR)'/cmake/tilelib/$$file || exit; done
	install -D -m 644 -t '$(DOCDIR)' README.md LICENSE
	install -D -m 644 -t '$(DOCDIR)/docs' $(wildcard docs/*.*)
	install -D -m 644 -t '$(DOCDIR)/docs/examples' $(wildcard docs/examples/*.*)
	@$(if $(DIST)$(filter none,$(MPI_PACKAGE)),,echo 'MPI was not found, so tilelib-mpi is left out. "make deps install" has it.')
	@echo 'To link with this copy: export PKG_CONFIG_PATH=$(realpath_of_libdir)/pkgconfig'

# The last commit, with the same bytes each time.
dist:
	@test -e .git && git rev-parse -q --verify HEAD >/dev/null || { echo 'make dist needs a git checkout.' >&2; false; }
	@git diff --quiet HEAD || echo 'Changes that are not committed are left out.' >&2
	@mkdir -p $(BUILD)
	git archive --prefix=tilelib-$(VERSION)/ -o $(BUILD)/tilelib-$(VERSION).tar.gz HEAD

# The core for 64-bit ARM, with its unit tests under QEMU, on Debian's libraries for that CPU.
ARM := $(abspath $(BUILD))/aarch64
ARM_LIBDIR := $(ARM)/root/usr/lib/aarch64-linux-gnu
ARM_PATH := $(ARM_LIBDIR):$(ARM_LIBDIR)/openblas-pthread
$(ARM_LIBDIR)/libcmocka.so:
	scripts/unpack-packages $(ARM)/root arm64 libopenblas0-pthread libopenblas-pthread-dev libgfortran5 \
		liblapacke liblapacke-dev libtmglib3 libcmocka0 libcmocka-dev

test-aarch64: $(ARM_LIBDIR)/libcmocka.so
	@PKG_CONFIG_SYSROOT_DIR=$(ARM)/root PKG_CONFIG_PATH=$(ARM_LIBDIR)/openblas-pthread/pkgconfig \
		$(MAKE) --no-print-directory all unit-programs BUILD=$(ARM) CC=aarch64-linux-gnu-gcc \
		MPI_PACKAGE=none CUDA_HOME=none CPPFLAGS='-DUNDER_QEMU -isystem $(ARM)/root/usr/include' \
		LDFLAGS='-L$(subst :, -L,$(ARM_PATH)) -Wl,-rpath-link,$(ARM_PATH)'
	@QEMU_CPU=$${QEMU_CPU:-cortex-a72} QEMU_LD_PREFIX=/usr/aarch64-linux-gnu QEMU_SET_ENV=LD_LIBRARY_PATH=$(ARM_PATH) \
		testing/run $(ARM) qemu-aarch64

clean:
	rm -rf $(BUILD)

-include testing/checks.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
