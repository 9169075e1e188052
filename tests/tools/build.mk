TEST_PROGRAMS += $(addprefix $(BUILD)/tests/tools/,publish traced impostor no_mprotect.so \
    set_uids.so unresolved.so)

$(addprefix $(BUILD)/tests/tools/,publish traced): $(BUILD)/%: $(BUILD)/obj/%.o
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS)

$(BUILD)/tests/tools/impostor: $(call objects,tests/tools/impostor.c $(DSTORE_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(DSTORE_LIBS)

$(BUILD)/tests/tools/%.so: $(BUILD)/obj/tests/tools/%.o
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^
