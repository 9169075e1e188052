TEST_PROGRAMS += $(addprefix $(BUILD)/tests/tools/,publish impostor unresolved.so)

$(BUILD)/tests/tools/publish: $(call objects,tests/tools/publish.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS)

$(BUILD)/tests/tools/impostor: $(call objects,tests/tools/impostor.c $(DSTORE_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(DSTORE_LIBS)

$(BUILD)/tests/tools/unresolved.so: $(call objects,tests/tools/unresolved.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^
