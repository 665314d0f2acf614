# Linked into each GPU module.
GPU_OBJECTS := $(call objects,$(wildcard backends/gpu/*.c))
KERNEL_TEXTS := $(wildcard backends/gpu/kernels/*.cuh) backends/operations.h include/impel/detail/atomics.h

$(GPU_OBJECTS): OWN_FLAGS := $(LIBRARY_FLAGS)
$(call objects,backends/gpu/texts.c): $(KERNEL_TEXTS:%=$(BUILD)/embedded/%.inc)
