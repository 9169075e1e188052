TEST_PROGRAMS += $(BUILD)/examples/wire-up

$(BUILD)/examples/wire-up: $(call objects,examples/wire_up.c) $(LIBSHMSTORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -Wl,-rpath,'$$ORIGIN/../lib' $(PMIX_LIBS)
