# Programs that hold the library's own objects, so that the linker can put faults between them and what they call.

FAULTS := $(BUILD)/faults
FAULT_OBJECTS := $(call objects,$(addprefix tests/faults/,test_faults.c heap.c driver.c))
FAILING_CALLS := malloc calloc realloc open_memstream scandirat strdup aligned_alloc posix_memalign free pthread_create \
    disk_cache_read disk_cache_write
FAULT_BACKENDS ?= serial$(if $(HAS_OPENMP),$(COMMA)openmp),emulated-faulty

$(call objects,$(wildcard tests/faults/*.c)): OWN_FLAGS = $(CHECK_CFLAGS)

$(FAULTS)/test_faults: $(FAULT_OBJECTS) $(TEST_SUPPORT) $(BUILD)/objects/tests/oracles.a $(EMULATED_OBJECTS) $(GPU_OBJECTS) $(STATIC)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(FAILING_CALLS:%=-Wl,--wrap=%) $(STATIC_LIBS) $(CHECK_LIBS) -ldl -lm

FUZZED := tests/faults/fuzz.c $(addprefix backends/gpu/,cplusplus/rewrite.c cplusplus/tokens.c launch/disk_cache.c)

$(FAULTS)/test_cache: $(call objects,tests/faults/test_cache.c backends/gpu/device/settings.c $(FUZZED)) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(USE_IMPEL) -Wl,--wrap=write,--wrap=geteuid $(CHECK_LIBS)

.PHONY: test-faults run-faults run-cache run-refusals fuzz
test-faults: run-faults run-cache run-refusals ## Fail each allocation and driver call in turn, and fuzz the text and the cache of kernels

run-faults: $(FAULTS)/test_faults
	@$(TEST_ENVIRONMENT) IMPEL_TEST_BACKENDS=$(FAULT_BACKENDS) $<

run-cache: $(FAULTS)/test_cache
	@$<

run-refusals:
	@CC="$(CC)" tests/faults/refusals.sh

FUZZ_SECONDS ?= 60
fuzz: ## Fuzz the rewriting of functions and the reading of cached kernels with libFuzzer, for FUZZ_SECONDS
	mkdir -p $(FAULTS)/corpus && mkdir -p -m 700 $(FAULTS)/cache
	clang -std=c11 $(PREPROCESS) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $(FUZZED) -o $(FAULTS)/fuzz
	cd $(FAULTS) && IMPEL_CACHE_DIR=cache ./fuzz -max_total_time=$(FUZZ_SECONDS) -max_len=600 corpus
