TEST_PROGRAMS += $(BUILD)/tests/cluster/shmem-job

$(call objects,tests/cluster/shmem_job.c): PROJECT_CPPFLAGS += $(MPI_CPPFLAGS)

$(BUILD)/tests/cluster/shmem-job: $(call objects,tests/cluster/shmem_job.c tests/mpi/report.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(shell oshcc --showme:link)

TEST_PROGRAMS += $(BUILD)/tests/cluster/overwrite

$(BUILD)/tests/cluster/overwrite: $(call objects,tests/cluster/overwrite.c tests/mpi/report.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS)

TEST_PROGRAMS += $(BUILD)/tests/cluster/spare_info.so

$(BUILD)/tests/cluster/spare_info.so: $(call objects,tests/cluster/spare_info.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^
