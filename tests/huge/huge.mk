# Not part of `make test`: it needs about 18 GB of memory, and minutes on a few cores.

$(call objects,tests/huge/test_huge.c): OWN_FLAGS = $(CHECK_CFLAGS)

$(BUILD)/tests/test_huge: $(call objects,tests/huge/test_huge.c) $(TEST_SUPPORT) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(USE_IMPEL) $(CHECK_LIBS)

.PHONY: test-huge
test-huge: $(BUILD)/tests/test_huge $(LIBRARIES) ## Put more than 2^32 elements through each primitive
	@$(TEST_ENVIRONMENT) CK_FORK=no $<
