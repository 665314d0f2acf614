# The vendors' real compilers, with no GPU. It uses the emulator's runtime, for memory and streams.

KERNEL_TESTS := $(BUILD)/kernels
KERNEL_OBJECTS := $(call objects,$(addprefix tests/gpu/kernels/,cases.c code_object.c shapes.c target.c)) $(EMULATED_OBJECTS) $(GPU_OBJECTS)
# The first is skipped unless NVRTC 12 is installed.
CUDA_ARCHITECTURES := sm_52 sm_80 sm_89 sm_90
HIP_ARCHITECTURES := gfx90a gfx1030
# Skipped by a hipRTC that is too old to know them.
NEWER_HIP_ARCHITECTURES := gfx942 gfx1100
HIP_KERNEL_RUNS := $(addprefix kernels-,$(HIP_ARCHITECTURES) $(NEWER_HIP_ARCHITECTURES))
CUDA_KERNEL_RUNS := $(addprefix kernels-,$(CUDA_ARCHITECTURES))

$(addprefix $(BUILD)/objects/tests/gpu/kernels/,main_cuda.o main_hip.o): $(BUILD)/objects/tests/gpu/kernels/main_%.o: tests/gpu/kernels/main.c
	@mkdir -p $(@D)
	$(COMPILE) -DVENDOR_COMPILER=$*_compiler -c $< -o $@

$(KERNEL_TESTS)/cuda: $(CUDA_COMPILER_OBJECTS)
$(KERNEL_TESTS)/hip: $(HIP_COMPILER_OBJECTS)
$(KERNEL_TESTS)/hip: VENDOR_LIBS = $(HIP_LIBS)
$(KERNEL_TESTS)/cuda $(KERNEL_TESTS)/hip: $(KERNEL_TESTS)/%: $(BUILD)/objects/tests/gpu/kernels/main_%.o $(KERNEL_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(USE_IMPEL) $(VENDOR_LIBS) -ldl

.PHONY: test-kernels $(CUDA_KERNEL_RUNS) $(HIP_KERNEL_RUNS)
test-kernels: $(CUDA_KERNEL_RUNS) $(HIP_KERNEL_RUNS) ## Compile a spread of kernels with NVRTC and hipRTC; needs no GPU

# With KERNEL_SAMPLE=2, similar targets share the cases between them. Each still takes all the tile shapes.
kernels-sm_80 kernels-gfx90a kernels-gfx942: SAMPLE = $(KERNEL_SAMPLE:%=IMPEL_TEST_SAMPLE=%:0)
kernels-sm_89 kernels-gfx1030 kernels-gfx1100: SAMPLE = $(KERNEL_SAMPLE:%=IMPEL_TEST_SAMPLE=%:1)

$(CUDA_KERNEL_RUNS): kernels-%: $(if $(CUDA_COMPILER_OBJECTS),$(KERNEL_TESTS)/cuda)
	@$(if $<,$(TEST_ENVIRONMENT) $(SAMPLE) $< $*,$(call skip,$(WHY_NOT_cuda)))

$(HIP_KERNEL_RUNS): kernels-%: $(if $(and $(HIP_COMPILER_OBJECTS),$(filter amd,$(HIP_PLATFORM))),$(KERNEL_TESTS)/hip)
	@$(if $<,$(TEST_ENVIRONMENT) $(SAMPLE) $< $* $(if $(filter $*,$(NEWER_HIP_ARCHITECTURES)),optional),\
	    $(call skip,there is no HIP for AMD under $(ROCM_PATH)))
