TEST_PROGRAMS += $(addprefix $(BUILD)/tests/numa/,rank large-batch forbid-mbind)

$(BUILD)/tests/numa/rank: $(call objects,tests/numa/rank.c tests/numa/mappings.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) -lnuma

$(BUILD)/tests/numa/large-batch: \
    $(call objects,tests/numa/large_batch.c tests/numa/mappings.c tests/store/support.c $(DSTORE_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(DSTORE_LIBS) -lcmocka

$(BUILD)/tests/numa/forbid-mbind: $(call objects,tests/numa/forbid_mbind.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lseccomp
