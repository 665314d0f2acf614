# Impel as its users get it: installed, profiled, and described by the manual.

PACKAGE_TESTS := $(BUILD)/package
# They run on the example backend; PLUGIN_SUITES=% runs them all.
PLUGIN_SUITES ?= %/test_async %/test_errors %/test_scan %/test_sort
NVTX_HEADER := $(wildcard $(CUDA_INCLUDE:=/nvtx3/nvToolsExt.h))

PACKAGE_CHECKS := test-install test-nvtx test-docs test-modules test-toolkits test-share test-flags test-oldest-gcc

.PHONY: test-package $(PACKAGE_CHECKS)
test-package: $(PACKAGE_CHECKS) ## Run test-install, -nvtx, -docs, -modules, -toolkits, -share, -flags and -oldest-gcc

test-install: dist $(filter $(PLUGIN_SUITES),$(TEST_PROGRAMS)) $(LIBRARIES) ## Install from the archive and a clone, and build against that
	tests/package/install.sh $(ARCHIVE) $(filter $(TEST_PROGRAMS),$^)

test-nvtx: $(if $(NVTX_HEADER),$(PACKAGE_TESTS)/calls $(PACKAGE_TESTS)/nvtx_tool.so $(LIBRARIES)) ## Check what a profiler sees
	$(if $(NVTX_HEADER),tests/package/nvtx.sh $(wordlist 1,2,$^),@$(call skip,its profiler needs the nvtx3 headers of CUDA))

test-docs: $(LIBRARIES) $(STATIC) $(SHARE) ## Compile the manual's C, run its programs and recipes, and follow its links
	$(MAKE) -s install DESTDIR=$(PACKAGE_TESTS)/installed PREFIX= BINDIR=/bin LIBDIR=/lib INCLUDEDIR=/include
	CC="$(CC) $(SANITIZERS)" MPI_CC="$(if $(MPI_LIBRARY),$(CC) $(MPI_CFLAGS))" tests/package/docs.sh $(PACKAGE_TESTS)/installed

test-modules: $(PACKAGE_TESTS)/calls $(LIBRARIES) ## Check which modules are refused, and loading from constructors
	CC="$(CC) $(SANITIZERS)" tests/package/modules.sh $(LIB) $<

test-toolkits: ## Check that the build finds CUDA in each layout, and says what it leaves out
	tests/package/toolkits.sh

test-share: $(SHARE) $(LIBRARIES) $(EMULATED_MODULES) ## Check that a program's own headers and helpers reach a GPU
	$(TEST_ENVIRONMENT) tests/package/share.sh $(BUILD)

test-flags: $(SHARE) $(LIBRARIES) $(EMULATED_MODULES) ## Check that a function follows its file's flags, and suits a debugger
	$(TEST_ENVIRONMENT) tests/package/flags.sh $(BUILD)

test-oldest-gcc: ## Check that gcc 11 accepts core, the CPU's code and the examples
	tests/package/oldest_gcc.sh

$(PACKAGE_TESTS)/calls: $(call objects,tests/package/calls.c) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $< $(USE_IMPEL)

$(call objects,tests/package/nvtx_tool.c): OWN_FLAGS := -fPIC $(CUDA_CFLAGS)

$(PACKAGE_TESTS)/nvtx_tool.so: $(call objects,tests/package/nvtx_tool.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $<
