# `make help` lists the targets. Each folder with products has a fragment of its own, included below.

VERSION := $(shell sed -n 's/^.define IMPEL_VERSION_[A-Z]* //p' include/impel/version.h | paste -sd .)
# Programs embed the layouts of structs, so each release with a new minor number has a new soname.
SOVERSION := $(basename $(VERSION))

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
JOBS ?= $(shell nproc)
# These are the flags of an inner make, which uses every core unless this one was given -j.
IN_PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

# A step prints one short line. V=1 shows its command instead, and -s shows nothing.
ifneq ($(V),1)
.SILENT:
step = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,$(info $(1) $(patsubst $(BUILD)/%,%,$(2))))
endif

# gcc 11 cannot be kept from warning of the conversions that detail/layout.h makes on purpose.
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wcast-qual -Wformat=2 -Wundef -Wvla $(if $(WERROR),-Wconversion -Werror)
C_WARNINGS := $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
PREPROCESS := -Iinclude -iquote . -I$(BUILD)/embedded -D_GNU_SOURCE
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# A fragment adds flags for its own objects through the target-specific variable OWN_FLAGS.
COMPILE = $(call step,compile,$<)$(CC) -std=c11 $(C_WARNINGS) $(PREPROCESS) $(CPPFLAGS) $(SANITIZERS) $(CFLAGS) $(OWN_FLAGS) -MMD -MP
LINK = $(call step,link,$@)$(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -pthread
# Core and the backends state their invariants with assert(). Only a build with ASSERTIONS=1 checks them.
LIBRARY_FLAGS := -fPIC -fvisibility=hidden -pthread $(if $(ASSERTIONS),,-DNDEBUG)

LIB := $(BUILD)/lib
CORE := $(LIB)/libimpel.so
# For a program one folder below $(BUILD).
USE_IMPEL := -L$(LIB) -limpel -Wl,-rpath,'$$ORIGIN/../lib' -lm
# Links the module $@ from the objects among its prerequisites.
LINK_MODULE = $(LINK) -shared -o $@ $(filter %.o,$^) -L$(LIB) -limpel -Wl,-rpath,'$$ORIGIN'
# For the link of NAME.so.$(VERSION).
SONAME = -Wl,-soname,$(@F:.$(VERSION)=.$(SOVERSION))

COMMA := ,
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
# "yes" if the C text in $(1) compiles and links with the flags in $(2).
builds = $(shell printf '%b\n' '$(1)' | $(CC) -x c - $(CPPFLAGS) $(LDFLAGS) $(2) -o /dev/null 2>/dev/null && echo yes)

# gcc copies and clears structs with `rep` instructions, which are slow to start, and a small call has many.
LIBRARY_FLAGS += $(if $(call builds,int main(void) {},-Werror -mstringop-strategy=libcall),-mstringop-strategy=libcall)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

# The fragments add to these: what core opens, what programs link with, and templates for pkg-config.
MODULES :=
SHARED :=
PKG_CONFIGS :=
# A fragment that cannot build the backend NAME here adds NAME to this list, and gives the reason in WHY_NOT_NAME.
LEFT_OUT :=
include backends/cuda/toolkit.mk
include core/core.mk backends/cpu/cpu.mk backends/gpu/gpu.mk backends/nvtx/nvtx.mk
include $(wildcard backends/*/module.mk)
LIBRARIES := $(SHARED) $(MODULES)
include core/package/static.mk core/package/install.mk
# The other tests build on the Check suites and on the emulated GPU, so those come first.
BASIC_TESTS := tests/tests.mk tests/gpu/emulated/emulated.mk
include $(wildcard examples/*.mk) $(BASIC_TESTS)
include $(filter-out $(BASIC_TESTS),$(wildcard tests/*.mk tests/*/*.mk tests/*/*/*.mk))

.PHONY: all libraries backends clean help
all: libraries static examples ## Build the libraries and the examples
libraries: $(LIBRARIES) ## Build libimpel and every backend that this machine can build
	@$(SAY_LEFT_OUT)

SAY_LEFT_OUT = $(foreach name,$(LEFT_OUT),echo "left out: $(name): $(WHY_NOT_$(name))";) true
backends: ## Say which backends this machine can build, and why it cannot build the others
	@echo "built: $(filter-out $(LEFT_OUT),$(patsubst backends/%/module.mk,%,$(wildcard backends/*/module.mk)))"
	@$(if $(CUDA_ROOT),echo "cuda: headers in $(CUDA_INCLUDES)$(NVRTC_FOLDER:%=, NVRTC in %)")
	@$(SAY_LEFT_OUT)

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# A file's bytes and a final zero, as the items of a char array: #include "path/to/file.inc".
$(BUILD)/embedded/%.inc: %
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@ && echo 0 >> $@

$(SHARED): %: %.$(VERSION)
	ln -sf $(<F) $@.$(SOVERSION)
	ln -sf $(@F).$(SOVERSION) $@

clean: ## Remove all that was built
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.* ## /\1|/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | awk -F'|' '{printf "%-20s %s\n", $$1, $$2}'

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
