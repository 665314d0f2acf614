# These objects are linked into both CPU modules. On x86-64 the loops are built a second time, for AVX2, and
# those that gain from AVX-512 a third time.
CPU_SOURCES := $(wildcard backends/cpu/*.c backends/cpu/*/*.c backends/cpu/*/*/*.c)
CPU_LOOP_SOURCES := $(filter-out %/lookup.c,$(filter backends/cpu/loops/%,$(CPU_SOURCES)))
CPU_OBJECTS := $(call objects,$(filter-out $(CPU_LOOP_SOURCES),$(CPU_SOURCES)))
CPU_LOOP_OBJECTS := $(call objects,$(CPU_LOOP_SOURCES))
CPU_AVX2_OBJECTS := $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),$(CPU_LOOP_OBJECTS:.o=.avx2.o))
CPU_AVX512_OBJECTS := $(patsubst %.avx2.o,%.avx512.o,$(filter $(foreach name,casts flags fused maps reproducible_sums table \
    widening_sums sort/keys sort/quicksort sort/simd_insertion,%/loops/$(name).avx2.o),$(CPU_AVX2_OBJECTS)))
CPU_LOOP_FLAGS := $(LIBRARY_FLAGS) -O3 -g0 -falign-loops=32 -ffp-contract=off -fno-trapping-math

$(CPU_OBJECTS): OWN_FLAGS := $(LIBRARY_FLAGS)
$(CPU_LOOP_OBJECTS): OWN_FLAGS := $(CPU_LOOP_FLAGS)
$(CPU_AVX2_OBJECTS): OWN_FLAGS := $(CPU_LOOP_FLAGS) -mavx2 -mpopcnt -DAVX2_LOOPS
$(CPU_AVX512_OBJECTS): OWN_FLAGS := $(CPU_LOOP_FLAGS) $(addprefix -mavx512,f vl bw dq vbmi2) -mprefer-vector-width=512 \
    -mpopcnt -DAVX2_LOOPS -DAVX512_LOOPS
CPU_OBJECTS += $(CPU_LOOP_OBJECTS) $(CPU_AVX2_OBJECTS) $(CPU_AVX512_OBJECTS)

$(BUILD)/objects/%.avx2.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/objects/%.avx512.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@
