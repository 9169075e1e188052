SETUPS := $(BUILD)/tests/setups
STACKS := $(abspath $(BUILD))/stacks

TEST_PROGRAMS += $(SETUPS)/rank $(SETUPS)/many-jobs

$(SETUPS)/rank: $(call objects,tests/setups/rank.c tests/mpi/report.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS)

$(call objects,tests/setups/many_jobs.c): PROJECT_CPPFLAGS += $(MPI_CPPFLAGS)

$(SETUPS)/many-jobs: $(call objects,tests/setups/many_jobs.c tests/mpi/report.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(shell mpicc --showme:link)

.PHONY: stacks stack-build

$(STACKS)/complete: tests/setups/make-stacks | $(filter deps,$(MAKECMDGOALS))
	tests/setups/make-stacks $(STACKS)
	@touch $@

stacks: $(STACKS)/complete ## with micromamba, add conda-forge's MPI stacks to what make test tries

# The build for conda's PMIx 5.0.2 is made with Enterprise Linux 8's compiler and libraries, and
# without liburing. The stacks' files name /opt as their prefix, which is where the tests see them.
stack-build: private EL8 := $(STACKS)/opt/el8
stack-build: private PMIX := $(STACKS)/opt/pmix-5.0.2
stack-build: $(STACKS)/complete
	PKG_CONFIG_SYSROOT_DIR=$(STACKS) PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$(PMIX)/lib/pkgconfig \
	    $(MAKE) BUILD=$(STACKS)/build CC=$(EL8)/bin/x86_64-conda-linux-gnu-gcc \
	    CPPFLAGS="-isystem $(EL8)/include" \
	    LDFLAGS="-L$(EL8)/lib -L$(PMIX)/lib -Wl,-rpath-link,$(PMIX)/lib" all

ifneq ($(wildcard $(STACKS)/complete)$(filter stacks,$(MAKECMDGOALS)),)
TEST_PROGRAMS += stack-build
endif
