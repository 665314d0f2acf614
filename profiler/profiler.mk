MODULES += $(LIB)/libimpel-nvtx.so

$(call objects,profiler/nvtx.c): OWN_FLAGS := $(LIBRARY_FLAGS)

$(LIB)/libimpel-nvtx.so: $(call objects,profiler/nvtx.c) $(CORE)
	$(LINK_MODULE) -ldl
