$(BUILD)/tests/faults/forbid: $(call objects,tests/faults/forbid.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lseccomp

TEST_PROGRAMS += $(BUILD)/tests/faults/forbid
