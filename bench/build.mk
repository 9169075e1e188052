.PHONY: bench

PRODUCTS += $(BUILD)/bin/get-latency
BENCH_PROGRAMS := $(BUILD)/bench/mpi-init $(BUILD)/bench/operation-costs $(BUILD)/bench/node-cost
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
    job_data.c job_data_prrte.c job_data_slurm.c local_ranks.c memory.c run.c stores.c \
    supervise.c timing.c))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) $(COMMON_LIBS) -lm

# It lies among the objects, since get-latency carries it inside itself.
PRELOAD_LIBRARY := $(BUILD)/obj/bench/preload/mpi_init.so
$(PRELOAD_LIBRARY): $(call objects,bench/preload/mpi_init.c)
	$(LINK) -shared -s -o $@ $^ -ldl

$(call objects,bench/preload.c): $(PRELOAD_LIBRARY)
$(call objects,bench/preload.c): private COMPILE += -I$(dir $(PRELOAD_LIBRARY)) -fno-lto

$(call objects,bench/suite/mpi_init.c): PROJECT_CPPFLAGS += \
    $(patsubst -I%,-isystem %,$(shell mpicc --showme:compile))

$(BUILD)/bench/mpi-init: $(call objects,bench/suite/mpi_init.c bench/timing.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(shell mpicc --showme:link)

bench: all $(BENCH_PROGRAMS) ## measure into BUILD/bench; PARTS="launch gets" and PAIRS=3 narrow it
	bench/suite/run $(BUILD)
	bench/suite/report --plots $(BUILD)/bench $(BUILD)/bench >$(BUILD)/bench/summary.txt
