PLUGIN_TESTS := $(BUILD)/tests/plugin
TEST_PROGRAMS += $(PLUGIN_TESTS)/layout $(PLUGIN_TESTS)/other_interface.so

$(PLUGIN_TESTS)/layout: $(call objects,tests/plugin/layout.c adapter/release.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^

$(PLUGIN_TESTS)/other_interface.so: $(call objects,tests/plugin/other_interface.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^
