TEST_PROGRAMS += $(BUILD)/tests/gate/host

$(BUILD)/tests/gate/host: $(call objects,$(wildcard tests/gate/*.c)) $(BUILD)/tests/host/libhost.a
	@mkdir -p $(@D)
	$(LINK) -rdynamic -o $@ $^ $(PMIX_LIBS)
