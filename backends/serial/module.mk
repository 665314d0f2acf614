MODULES += $(LIB)/libimpel_serial.so

$(call objects,backends/serial/serial.c): OWN_FLAGS := $(LIBRARY_FLAGS)

$(LIB)/libimpel_serial.so: $(call objects,backends/serial/serial.c) $(CPU_OBJECTS) $(CORE)
	$(LINK_MODULE) -lm
