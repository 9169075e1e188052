.PHONY: bench

PRODUCTS += $(BUILD)/bin/get-latency
TEST_PROGRAMS += $(BUILD)/bench/mpi-init

# LIBSHMSTORE is spelt out, since this file is read before the one that defines it.
$(BUILD)/bin/get-latency: $(call objects,$(wildcard bench/*.c) tools/json.c tools/text.c \
    dstore/size_text.c) $(BUILD)/lib/libshmstore.so
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -Wl,-rpath,'$$ORIGIN/../lib' $(PMIX_LIBS) -lm

$(call objects,bench/suite/mpi_init.c): PROJECT_CPPFLAGS += \
    $(patsubst -I%,-isystem %,$(shell mpicc --showme:compile))

$(BUILD)/bench/mpi-init: $(call objects,bench/suite/mpi_init.c bench/timing.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(shell mpicc --showme:link)

bench: all $(BUILD)/bench/mpi-init ## measure everything, and draw the plots in BUILD/bench
	bench/suite/run $(BUILD)
