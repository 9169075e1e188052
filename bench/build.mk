.PHONY: bench bench-programs

PRODUCTS += $(BUILD)/bin/get-latency
BENCH_PROGRAMS := $(BUILD)/bench/mpi-init $(BUILD)/bench/operation-costs $(BUILD)/bench/node-cost
BENCH_PROGRAMS += $(BUILD)/bench/init-memory
LAUNCHERS := $(BUILD)/bench/launchers
BENCH_PROGRAMS += $(addprefix $(LAUNCHERS)/,rank mpi-rank absent-values fence.so)
TEST_PROGRAMS += $(BENCH_PROGRAMS)

# LIBSHMSTORE is spelt out, since this file is read before the one that defines it.
$(BUILD)/bin/get-latency: $(call objects,$(wildcard bench/*.c common/*.c)) \
    $(BUILD)/lib/libshmstore.so
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -Wl,-rpath,'$$ORIGIN/../lib' $(PMIX_LIBS) $(COMMON_LIBS) -lm

$(BUILD)/bench/operation-costs: $(call objects,$(wildcard bench/operations/*.c))
$(BUILD)/bench/node-cost: $(call objects,$(wildcard bench/node_cost/*.c))
$(BUILD)/bench/operation-costs $(BUILD)/bench/node-cost: $(call objects,$(wildcard common/*.c) \
    $(addprefix bench/,fence_data.c fences.c figures.c gets.c host.c info_list.c job.c \
    job_data.c job_data_prrte.c job_data_slurm.c local_ranks.c memory.c run.c store_in_use.c \
    stores.c supervise.c timing.c))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) $(COMMON_LIBS) -lm

# It lies among the objects, since get-latency carries it inside itself.
PRELOAD_LIBRARY := $(BUILD)/obj/bench/preload/mpi_init.so
$(PRELOAD_LIBRARY): $(call objects,bench/preload/mpi_init.c probe/wrappers.c)
	$(LINK) -shared -s -o $@ $^ -ldl

$(call objects,bench/preload.c): $(PRELOAD_LIBRARY)
$(call objects,bench/preload.c): private COMPILE += -I$(dir $(PRELOAD_LIBRARY)) -fno-lto

$(call objects,bench/suite/mpi_init.c bench/launchers/mpi_rank.c): PROJECT_CPPFLAGS += \
    $(patsubst -I%,-isystem %,$(shell mpicc --showme:compile))

$(BUILD)/bench/mpi-init: $(call objects,bench/suite/mpi_init.c bench/timing.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(shell mpicc --showme:link)

$(BUILD)/bench/init-memory: $(call objects,$(addprefix bench/,suite/init_memory.c figures.c \
    memory.c run.c))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS)

$(LAUNCHERS)/rank: $(call objects,bench/launchers/rank.c bench/job.c)
$(LAUNCHERS)/mpi-rank: $(call objects,bench/launchers/mpi_rank.c)
$(LAUNCHERS)/mpi-rank: private MPI_LINK = $(shell mpicc --showme:link)
$(LAUNCHERS)/rank $(LAUNCHERS)/mpi-rank: \
    $(call objects,bench/launchers/checkpoint.c bench/store_in_use.c bench/timing.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(MPI_LINK) $(PMIX_LIBS)

$(LAUNCHERS)/absent-values: $(call objects,bench/launchers/absent_values.c \
    $(addprefix bench/,fence_data.c figures.c job.c run.c))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) -lm

$(LAUNCHERS)/fence.so: $(call objects,bench/launchers/fence.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^ -Wl,--no-as-needed $(PMIX_LIBS) -ldl

bench-programs: all $(BENCH_PROGRAMS)

bench: bench-programs ## measure into BUILD/bench; PARTS="launch gets" and PAIRS=3 narrow it
	bench/suite/run $(BUILD)
	bench/suite/report --plots $(BUILD)/bench $(BUILD)/bench >$(BUILD)/bench/summary.txt
