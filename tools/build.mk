PRODUCTS += $(BUILD)/bin/shmstore

$(BUILD)/bin/shmstore: $(call objects,$(wildcard tools/*.c tools/*/*.c common/*.c) \
    $(DSTORE_SOURCES) plugin/parameters.c joblog/file.c $(addprefix adapter/,codec.c column.c fallback.c kval.c \
    build_match.c libraries.c message.c objects.c published.c qualified.c release.c \
    schema.c selection.c))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) $(DSTORE_LIBS) $(COMMON_LIBS) -lz -ldl
