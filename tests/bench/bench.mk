# The benchmark, with whichever peers this machine can build. BENCH_PEERS= builds it with none.
BENCH_ARGS ?=
BENCH_CCCL ?= $(firstword $(wildcard $(CUDA_PATH)/include/cccl $(CUDA_PATH)/include))
BENCH_MARCH ?= $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),-march=x86-64-v3)
BENCH_GPU_ARCH ?= sm_90

BENCH := $(BUILD)/bench/bench
BENCH_OBJECTS := $(call objects,$(wildcard tests/bench/*.c))
PEER_FOLDER := $(BUILD)/objects/tests/bench/peers
PEER_FLAGS = -std=c++17 -O3 -DNDEBUG $(addprefix -I,$(BENCH_CCCL)) $(CPPFLAGS) -MMD -MP

# Looking for peers takes a moment, which other targets are spared.
ifneq ($(filter bench bench-build $(BENCH),$(MAKECMDGOALS)),)
# "yes" if C++ finds the header $(1) and links with the flags in $(2).
peer_has = $(shell printf '\043if __has_include(<$(1)>)\nint main() {}\n\043endif\n' | \
    $(CXX) -x c++ - $(addprefix -I,$(BENCH_CCCL)) $(CPPFLAGS) $(LDFLAGS) $(2) -o /dev/null 2>/dev/null && echo yes)
PEER_THRUST := $(call peer_has,thrust/version.h)
PEER_OPENMP := $(call peer_has,omp.h,-fopenmp)
PEER_TBB := $(call peer_has,tbb/global_control.h,-ltbb)
BENCH_PEERS ?= $(if $(PEER_OPENMP),memcpy) $(if $(PEER_TBB),parallel_stl) $(if $(NVCC),thrust_cuda cub) \
    $(if $(PEER_THRUST),thrust_serial $(if $(PEER_OPENMP),thrust_openmp) $(if $(PEER_TBB),thrust_tbb))
endif

PEER_LIBRARIES = $(if $(filter memcpy thrust_openmp,$(BENCH_PEERS)),-fopenmp) \
    $(if $(filter parallel_stl thrust_tbb,$(BENCH_PEERS)),-ltbb) \
    $(if $(filter thrust_cuda cub,$(BENCH_PEERS)),-L$(CUDA_PATH)/lib64 -lcudart_static -ldl -lrt)

.PHONY: bench bench-build
bench: bench-build ## Time Impel beside the installed peers; BENCH_ARGS=--help lists the options
	$(BENCH) $(BENCH_ARGS)

bench-build: $(BENCH) $(LIBRARIES) ## Build the benchmark without running it

# Impel's side, impel.c, gets no flags beyond a program's. These two only fill and check.
$(call objects,tests/bench/check.c tests/bench/workload.c): OWN_FLAGS := -O3

$(PEER_FOLDER)/%.o: tests/bench/peers/%.cpp
	@mkdir -p $(@D)
	$(CXX) $(PEER_FLAGS) $(BENCH_MARCH) -Wall -Wextra -Wno-deprecated-declarations $(if $(PEER_OPENMP),-fopenmp) \
	    -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP -c $< -o $@

$(PEER_FOLDER)/%.o: tests/bench/peers/%.cu
	@mkdir -p $(@D)
	$(NVCC) $(PEER_FLAGS) -arch=$(BENCH_GPU_ARCH) -c $< -o $@

# It also looks for libraries beside itself, so that libtbb can travel with it to another machine.
$(BENCH): $(BENCH_OBJECTS) $(BENCH_PEERS:%=$(PEER_FOLDER)/%.o) $(CORE)
	@mkdir -p $(@D)
	$(if $(strip $(BENCH_PEERS)),$(CXX) $(SANITIZERS) $(LDFLAGS) -pthread,$(LINK)) -o $@ $(filter %.o,$^) $(USE_IMPEL) \
	    -Wl,-rpath,'$$ORIGIN' $(PEER_LIBRARIES)
