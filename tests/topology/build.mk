TOPOLOGY := $(BUILD)/tests/topology
TEST_PROGRAMS += $(addprefix $(TOPOLOGY)/,topology-rank topology-job host.so)

$(call objects,tests/topology/mpi_rank.c): PROJECT_CPPFLAGS += $(MPI_CPPFLAGS)

$(TOPOLOGY)/topology-rank: $(call objects,tests/topology/rank.c tests/topology/compare.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) -lhwloc

$(TOPOLOGY)/topology-job: $(call objects,tests/topology/mpi_rank.c tests/topology/compare.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(shell mpicc --showme:link) $(PMIX_LIBS) -lhwloc -ldl

$(TOPOLOGY)/host.so: $(call objects,tests/topology/host.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^ -lhwloc -ldl
