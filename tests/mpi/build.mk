MPI_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell mpicc --showme:compile))

TEST_PROGRAMS += $(BUILD)/tests/mpi/job

$(call objects,tests/mpi/job.c): PROJECT_CPPFLAGS += $(MPI_CPPFLAGS)

$(BUILD)/tests/mpi/job: $(call objects,tests/mpi/job.c tests/mpi/report.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(shell mpicc --showme:link)
