MPI_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell mpicc --showme:compile))

TEST_PROGRAMS += $(BUILD)/tests/mpi/job

$(call objects,tests/mpi/job.c): PROJECT_CPPFLAGS += $(MPI_CPPFLAGS)

$(BUILD)/tests/mpi/job: $(call objects,tests/mpi/job.c tests/mpi/report.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(shell mpicc --showme:link)

TEST_PROGRAMS += $(BUILD)/tests/mpi/all-keys

$(BUILD)/tests/mpi/all-keys: $(call objects,tests/mpi/all_keys.c tests/mpi/report.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS)
