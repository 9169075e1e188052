$(BUILD)/tests/differential/scenario: $(call objects,$(addprefix tests/differential/, \
    scenario.c actions.c describe.c keys.c qualifiers.c stage.c survey.c values.c))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS)

$(BUILD)/tests/differential/followers: $(call objects,tests/differential/followers.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS)

TEST_PROGRAMS += $(BUILD)/tests/differential/scenario $(BUILD)/tests/differential/followers
