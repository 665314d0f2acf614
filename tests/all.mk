JOBS ?= $(shell nproc)
# Longest first, so that no core is left idle at the end.
CHECKS := test-emulated lint test-kernels test-clang test-conformance test-examples test-cuda test-tsan bench-build

.PHONY: setup test test-clang
setup: ## Install the packages that the tests need
	tests/setup.sh

# A new make, because what setup installs changes what can be built.
test: $(filter setup,$(MAKECMDGOALS)) ## Run every check, with warnings as errors
	$(MAKE) -j$(JOBS) --output-sync=target --no-print-directory WERROR=1 $(CHECKS)

test-clang: ## Build everything with clang and run the Check suites
	$(MAKE) BUILD=$(BUILD)/clang CC=clang CXX=clang++ NVCC= examples test-conformance
