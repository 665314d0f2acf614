CORE_OBJECTS := $(call objects,$(wildcard core/*.c core/algorithms/*.c))

$(CORE_OBJECTS): OWN_FLAGS := $(LIBRARY_FLAGS) -fno-semantic-interposition

# It stays loaded because the modules and the workers' threads do.
$(CORE).$(SOVERSION): $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^ -Wl,-soname,$(@F) -Wl,-z,nodelete -ldl

$(CORE): $(CORE).$(SOVERSION)
	ln -sf $(<F) $@
