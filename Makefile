# `make help` lists the targets. Each folder with products has a fragment of its own, included below.

VERSION := 0.1.0
SOVERSION := 0

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
# nvcc is asked where it lives: the one on the PATH may be a link or a script far from its toolkit.
ifndef CUDA_PATH
CUDA_PATH := $(or $(realpath $(shell nvcc --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. _HERE_=\(.*\)/\1\/../p')),/usr/local/cuda)
endif
NVCC ?= $(if $(wildcard $(CUDA_PATH)/lib64/libcudart_static.a),$(wildcard $(CUDA_PATH)/bin/nvcc))

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wformat=2 -Wundef -Wvla $(if $(WERROR),-Werror)
C_WARNINGS := $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
PREPROCESS := -Iinclude -I$(BUILD)/embedded -D_GNU_SOURCE
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# A fragment adds flags for its own objects through the target-specific variable OWN_FLAGS.
COMPILE = $(CC) -std=c11 $(C_WARNINGS) $(PREPROCESS) $(CPPFLAGS) $(SANITIZERS) $(CFLAGS) $(OWN_FLAGS) -MMD -MP
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -pthread
LIBRARY_FLAGS := -fPIC -fvisibility=hidden -pthread

LIB := $(BUILD)/lib
CORE := $(LIB)/libimpel.so
# For a program one folder below $(BUILD).
USE_IMPEL := -L$(LIB) -limpel -Wl,-rpath,'$$ORIGIN/../lib' -lm
# Links the module $@ from the objects among its prerequisites.
LINK_MODULE = $(LINK) -shared -o $@ $(filter %.o,$^) -L$(LIB) -limpel -Wl,-rpath,'$$ORIGIN'

objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
# "yes" if the C text in $(1) compiles and links with the flags in $(2).
builds = $(shell printf '%b\n' '$(1)' | $(CC) -x c - $(CPPFLAGS) $(LDFLAGS) $(2) -o /dev/null 2>/dev/null && echo yes)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

MODULES :=
include core/core.mk backends/cpu/cpu.mk backends/gpu/gpu.mk
include $(wildcard backends/*/module.mk)
LIBRARIES := $(CORE) $(MODULES)
include $(wildcard examples/*.mk tests/*.mk tests/*/*.mk)

.PHONY: all libraries install clean help
all: libraries examples ## Build the libraries and the examples
libraries: $(LIBRARIES) ## Build libimpel and every backend that this machine can build

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# A file's bytes and a final zero, as the items of a char array: #include "path/to/file.inc".
$(BUILD)/embedded/%.inc: %
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@ && echo 0 >> $@

install: libraries ## Install under PREFIX: headers, libimpel, the modules and impel.pc
	for header in $$(cd include && find impel -name '*.h'); do \
	    install -D -m 644 include/$$header "$(DESTDIR)$(PREFIX)/include/$$header" || exit; done
	install -d "$(DESTDIR)$(PREFIX)/lib/pkgconfig"
	install -m 755 $(CORE).$(SOVERSION) $(MODULES) "$(DESTDIR)$(PREFIX)/lib"
	ln -sf libimpel.so.$(SOVERSION) "$(DESTDIR)$(PREFIX)/lib/libimpel.so"
	sed 's/@VERSION@/$(VERSION)/' core/impel.pc.in > "$(DESTDIR)$(PREFIX)/lib/pkgconfig/impel.pc"

clean: ## Remove all that was built
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.* ## /\1|/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | awk -F'|' '{printf "%-16s %s\n", $$1, $$2}'

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
