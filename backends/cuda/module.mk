# Only the headers are needed to build: the driver and NVRTC are opened at run time.
ifeq ($(words $(wildcard $(CUDA_PATH)/include/cuda.h $(CUDA_PATH)/include/nvrtc.h)),2)
MODULES += $(LIB)/libimpel_cuda.so
CUDA_COMPILER_OBJECTS := $(call objects,backends/cuda/compiler.c)
CUDA_OBJECTS := $(CUDA_COMPILER_OBJECTS) $(call objects,backends/cuda/runtime.c)

$(CUDA_OBJECTS): OWN_FLAGS := $(LIBRARY_FLAGS) -isystem $(CUDA_PATH)/include -DIMPEL_CUDA_PATH='"$(abspath $(CUDA_PATH))"'
$(CUDA_COMPILER_OBJECTS): $(BUILD)/embedded/backends/cuda/dialect.cuh.inc

$(LIB)/libimpel_cuda.so: $(CUDA_OBJECTS) $(GPU_OBJECTS) $(CORE)
	$(LINK_MODULE) -ldl
endif
