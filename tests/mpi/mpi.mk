# harness.h says which tests and local policies run.

MPI_TEST := $(BUILD)/tests/test_mpi
MPI_TEST_RANKS ?= 1 2 3 4
# These also run on the emulated GPU. With none named all do, which takes a minute.
EMULATED_MPI_TESTS ?= order_is_checked_across_borders groups_keep_the_order_of_the_whole
MPI_SESSION_TEST := $(BUILD)/tests/test_mpi_session

$(MPI_TEST): $(call objects,$(filter-out %/session.c,$(wildcard tests/mpi/*.c)))
$(MPI_SESSION_TEST): $(call objects,tests/mpi/session.c)
$(MPI_TEST) $(MPI_SESSION_TEST): $(MPI_LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(USE_IMPEL_MPI)

.PHONY: test-mpi
test-mpi: $(if $(MPI_LIBRARY),$(MPI_TEST) $(MPI_SESSION_TEST) $(MPI_EXAMPLES) $(LIBRARIES) $(EMULATED_MODULES)) ## Run the MPI system on 1 to 4 ranks of this host
ifdef MPI_LIBRARY
	@for ranks in $(MPI_TEST_RANKS); do $(TEST_ENVIRONMENT) tests/mpi/run.sh $$ranks $(MPI_TEST) || exit; done
	@$(TEST_ENVIRONMENT) IMPEL_BACKEND_PATH=$(abspath $(EMULATED)) IMPEL_TEST_BACKENDS=emulated32 \
	    tests/mpi/run.sh 2 $(MPI_TEST) $(EMULATED_MPI_TESTS)
	@tests/mpi/run.sh 2 $(MPI_SESSION_TEST)
	@tests/mpi/run.sh 3 $(BUILD)/examples/mpi_sort_scan --size 100003
else
	@$(call skip,$(WHY_NOT_mpi))
endif
