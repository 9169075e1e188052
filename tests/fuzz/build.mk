# fuzz.bats builds the fuzzers themselves, since they need clang.
$(BUILD)/tests/fuzz/sample: $(call objects,tests/fuzz/sample.c $(DSTORE_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(DSTORE_LIBS)

TEST_PROGRAMS += $(BUILD)/tests/fuzz/sample
