TEST_PROGRAMS += $(BUILD)/tests/numa/rank $(BUILD)/tests/numa/forbid-mbind

$(BUILD)/tests/numa/rank: $(call objects,tests/numa/rank.c tests/numa/mappings.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) -lnuma

$(BUILD)/tests/numa/forbid-mbind: $(call objects,tests/numa/forbid_mbind.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lseccomp
