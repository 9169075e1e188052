# The store's tests, and the store itself, are compiled once more for each sanitizer.
SANITIZE_asan := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_tsan := -fsanitize=thread
SANITIZE_relaxed := $(SANITIZE_tsan) -include tests/store/no_release.h

define sanitized_objects
$(BUILD)/obj/$(1)/%.o: %.c | pmix-found
	@mkdir -p $$(@D)
	$$(COMPILE) -O1 $(SANITIZE_$(1)) -MMD -MP -c -o $$@ $$<
endef
$(foreach variant,asan tsan relaxed,$(eval $(call sanitized_objects,$(variant))))

# $(call store_test_objects,VARIANT/,SOURCES)
store_test_objects = $(call objects,$(addprefix $(1),$(DSTORE_SOURCES) \
    $(addprefix tests/store/,support.c $(2))))

STORE_UNITS := unit.c fixture.c \
    epoch_test.c listener_test.c map_ranges_test.c reader_test.c size_text_test.c writer_test.c
$(BUILD)/tests/store/unit: $(call store_test_objects,asan/,$(STORE_UNITS)) \
    $(call objects,asan/common/size_text.c asan/adapter/map_ranges.c)
$(BUILD)/tests/store/property: $(call store_test_objects,asan/,property.c)
$(BUILD)/tests/store/pages: $(call store_test_objects,asan/,pages.c)
$(BUILD)/tests/store/steps: $(call store_test_objects,,steps.c)
$(BUILD)/tests/store/race: $(call store_test_objects,tsan/,race.c one_address.c)
$(BUILD)/tests/store/race-relaxed: $(call store_test_objects,relaxed/,race.c one_address.c)

STORE_TESTS := $(addprefix $(BUILD)/tests/store/,unit property pages steps race race-relaxed)
$(addprefix $(BUILD)/tests/store/,unit property pages): private STORE_FLAGS := $(SANITIZE_asan)
$(addprefix $(BUILD)/tests/store/,race race-relaxed): private STORE_FLAGS := $(SANITIZE_tsan) \
    -Wl,--wrap=ds_replica_seal,--wrap=mmap,--wrap=munmap

$(STORE_TESTS):
	@mkdir -p $(@D)
	$(LINK) $(STORE_FLAGS) -o $@ $^ $(DSTORE_LIBS) -lcmocka

TEST_PROGRAMS += $(STORE_TESTS)
