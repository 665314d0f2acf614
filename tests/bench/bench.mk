# The benchmark, with whichever peers this machine can build. BENCH_PEERS= builds it with none.
BENCH_ARGS ?=
BENCH_CCCL ?= $(filter-out /usr/include,$(firstword $(wildcard $(CUDA_INCLUDE:=/cccl) $(CUDA_INCLUDE))))
BENCH_MARCH ?= $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),-march=native)
BENCH_GPU_ARCH ?= sm_90

BENCH := $(BUILD)/bench/bench
QUICK_BENCH := $(BUILD)/bench/quick
PLANTED_BENCH := $(BUILD)/bench/planted
BENCH_OBJECTS := $(call objects,$(wildcard tests/bench/*.c))
PEER_FOLDER := $(BUILD)/objects/tests/bench/peers
PEER_FLAGS = -std=c++17 -O3 -DNDEBUG -I. $(addprefix -I,$(BENCH_CCCL)) $(CPPFLAGS) -MMD -MP
CUDA_PEERS := thrust_cuda thrust_cuda_sort cub_streaming cub_sort cub_grouping cuda_memcpy

# Looking for peers takes a moment, which other targets are spared.
ifneq ($(filter bench bench-build $(BENCH),$(MAKECMDGOALS)),)
# "yes" if C++ finds the header $(1) and links with the flags in $(2).
peer_has = $(shell printf '\043if __has_include(<$(1)>)\nint main() {}\n\043endif\n' | \
    $(CXX) -x c++ - $(addprefix -I,$(BENCH_CCCL)) $(CPPFLAGS) $(LDFLAGS) $(2) -o /dev/null 2>/dev/null && echo yes)
PEER_THRUST := $(call peer_has,thrust/version.h)
PEER_OPENMP := $(call peer_has,omp.h,-fopenmp)
PEER_TBB := $(call peer_has,tbb/global_control.h,-ltbb)
PEER_HIGHWAY := $(call peer_has,hwy/contrib/sort/vqsort.h,-fopenmp -lhwy_contrib -lhwy)
PEER_IPS4O := $(call peer_has,ips4o.hpp,-fopenmp -latomic)
BENCH_PEERS ?= $(if $(PEER_OPENMP),openmp_loop openmp_streaming) $(if $(PEER_IPS4O),ips4o) \
    $(if $(PEER_THRUST),$(if $(PEER_OPENMP),thrust_openmp) $(if $(PEER_TBB),thrust_tbb)) $(if $(PEER_TBB),parallel_stl) \
    $(if $(PEER_THRUST),thrust_serial) $(if $(PEER_HIGHWAY),vqsort) loop $(if $(NVCC),$(CUDA_PEERS))
endif

OPENMP_PEERS := openmp_loop openmp_streaming ips4o thrust_openmp vqsort
# A program's search path serves only the libraries that it names itself.
HIGHWAY_LIBRARIES := -lhwy_contrib -Wl,--push-state,--no-as-needed -lhwy -Wl,--pop-state
PEER_LIBRARIES = $(if $(filter $(OPENMP_PEERS),$(BENCH_PEERS)),-fopenmp) \
    $(if $(filter parallel_stl thrust_tbb,$(BENCH_PEERS)),-ltbb) \
    $(if $(filter vqsort,$(BENCH_PEERS)),$(HIGHWAY_LIBRARIES)) $(if $(filter ips4o,$(BENCH_PEERS)),-latomic) \
    $(if $(filter $(CUDA_PEERS),$(BENCH_PEERS)),$(CUDART_FOLDER:%=-L%) -lcudart_static -ldl -lrt)

.PHONY: bench bench-build test-bench bench-report
bench: bench-build ## Time Impel beside the installed peers; BENCH_ARGS=--help lists the options
	$(BENCH) $(BENCH_ARGS)

bench-build: $(BENCH) $(LIBRARIES) ## Build the benchmark without running it

test-bench: $(QUICK_BENCH) $(PLANTED_BENCH) $(LIBRARIES) ## Run every row of the benchmark at a tiny size, without the slow peers
	tests/bench/test.sh $(QUICK_BENCH) $(PLANTED_BENCH) \
	    $(patsubst $(LIB)/libimpel_%.so,%,$(filter %_serial.so %_openmp.so,$(MODULES)))

bench-report: ## Print all of docs/performance.csv, and redraw the chart and the manual's tables from it
	python3 -B tests/bench/report docs/performance.csv --chart docs/performance.svg --page docs/performance.md \
	    --readme README.md

# Impel's side, impel.c, gets no flags beyond a program's. These only fill and check.
$(call objects,tests/bench/expect.c tests/bench/arrays.c): OWN_FLAGS := -O3

# The parallel STL vectorises through OpenMP's simd directives.
$(patsubst %,$(PEER_FOLDER)/%.o,$(OPENMP_PEERS) parallel_stl): OWN_FLAGS := -fopenmp

$(PEER_FOLDER)/%.o: tests/bench/peers/%.cpp
	@mkdir -p $(@D)
	$(call step,compile,$<)$(CXX) $(PEER_FLAGS) $(BENCH_MARCH) -Wall -Wextra -Wno-deprecated-declarations $(OWN_FLAGS) \
	    -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP -c $< -o $@

$(PEER_FOLDER)/%.o: tests/bench/peers/%.cu
	@mkdir -p $(@D)
	$(call step,compile,$<)$(NVCC) $(PEER_FLAGS) -arch=$(BENCH_GPU_ARCH) -c $< -o $@

LINK_BENCH = $(call step,link,$@)$(CXX) $(SANITIZERS) $(LDFLAGS) -pthread -o $@ $(filter %.o,$^) $(USE_IMPEL)

# It also looks for libraries beside itself, so that the peers' can travel with it to another machine.
$(BENCH): $(BENCH_OBJECTS) $(BENCH_PEERS:%=$(PEER_FOLDER)/%.o) $(CORE)
	@mkdir -p $(@D)
	$(LINK_BENCH) -Wl,-rpath,'$$ORIGIN' $(PEER_LIBRARIES)

$(QUICK_BENCH): $(PEER_FOLDER)/loop.o
$(PLANTED_BENCH): $(PEER_FOLDER)/planted.o
$(QUICK_BENCH) $(PLANTED_BENCH): $(BENCH_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(LINK_BENCH)
