ifeq ($(call builds,\043include <omp.h>\nint main(void) { return omp_get_max_threads(); },-fopenmp),yes)
MODULES += $(LIB)/libimpel_openmp.so

$(call objects,backends/openmp/openmp.c): OWN_FLAGS := $(LIBRARY_FLAGS) -fopenmp

$(LIB)/libimpel_openmp.so: $(call objects,backends/openmp/openmp.c) $(CPU_OBJECTS) $(CORE)
	$(LINK_MODULE) -fopenmp -lm
endif
