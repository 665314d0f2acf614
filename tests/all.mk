# Longest first, so that no core is left idle at the end.
CHECKS := test-sanitizers test-package test-kernels test-emulated test-translator lint test-conformance test-faults test-mpi \
    test-examples test-generic-loops test-mocked test-cuda test-tsan test-soak test-bench test-harness
# The slowest ways to run a suite take every nth case of its spreads over types.
SAMPLES ?= EMULATED_SAMPLE=8 SANITIZED_SAMPLE=4 KERNEL_SAMPLE=2

.PHONY: setup test test-sanitizers
setup: ## Install the packages that the tests need
	tests/setup.sh

# A new make, because what setup installs changes what can be built. Checks run side by side, so no thread spins.
# The test build has a folder of its own, so that `make install` never picks up a library with assertions.
test: $(filter setup,$(MAKECMDGOALS)) ## Run every check, with warnings as errors
	OMP_WAIT_POLICY=passive tests/support/total.sh $(MAKE) $(IN_PARALLEL) --output-sync=target \
	    BUILD=$(BUILD)/test WERROR=1 ASSERTIONS=1 $(SAMPLES) $(CHECKS)

# It is the second compiler's build too. The CPU's loops have so many accesses that inline checks take minutes to compile.
SANITIZED_BUILD := BUILD=$(BUILD)/sanitizers CC=clang CXX=clang++ NVCC= SANITIZE=address,undefined CFLAGS='-O1 -g1' \
    CXXFLAGS='-O1 -g1 -fno-sanitize=function,vptr' CPU_LOOP_FLAGS='$$(LIBRARY_FLAGS) -ffp-contract=off \
    -fno-sanitize=null,pointer-overflow -fsanitize-trap=undefined -fsanitize-address-outline-instrumentation'
# Tests ask for impossible sizes on purpose. The leak checker misreads the thread-local storage of an opened libomp.
SANITIZER_OPTIONS := ASAN_OPTIONS=detect_leaks=1:allocator_may_return_null=1:intercept_tls_get_addr=0:handle_sigill=1 \
    LSAN_OPTIONS=suppressions=$(abspath tests/leaks.supp):print_suppressions=0
SANITIZED_CHECKS ?= test-conformance test-faults run-translator-refusals

# Without forks, leaks are looked for once in a suite.
test-sanitizers: ## Build with clang, and run the suites on the CPU under AddressSanitizer and UndefinedBehaviorSanitizer
	$(SANITIZER_OPTIONS) CK_FORK=no IMPEL_TEST_BACKENDS=serial,openmp $(SANITIZED_SAMPLE:%=IMPEL_TEST_SAMPLE=%:1) \
	    $(MAKE) $(SANITIZED_BUILD) FAULT_BACKENDS=serial,openmp $(SANITIZED_CHECKS)
