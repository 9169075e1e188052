PRODUCTS += $(BUILD)/bin/shmstore

$(BUILD)/bin/shmstore: $(call objects,$(wildcard tools/*.c) $(DSTORE_SOURCES) adapter/codec.c \
    adapter/release.c adapter/schema.c adapter/selection.c plugin/parameters.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) $(DSTORE_LIBS)
