DIFFERENTIAL := $(BUILD)/tests/differential
TEST_PROGRAMS += $(addprefix $(DIFFERENTIAL)/,scenario regressions followers \
    lock_boundaries.so planted_faults.so)

$(DIFFERENTIAL)/scenario: $(call objects,adapter/release.c tests/host/layout.c \
    $(addprefix tests/differential/,scenario.c scripts.c actions.c ask.c collectives.c \
    host_actions.c host_requests.c overflows.c older_libpmix.c sessions.c describe.c keys.c \
    qualifiers.c turns.c survey.c values.c))
$(DIFFERENTIAL)/scenario: private WRAPS := \
    -Wl,-z,lazy,--wrap=PMIx_Value_destruct,--wrap=PMIx_Data_decompress,--wrap=PMIx_Job_control
$(DIFFERENTIAL)/regressions: $(call objects,tests/differential/regressions.c)
$(DIFFERENTIAL)/followers: $(call objects,tests/differential/followers.c)

$(addprefix $(DIFFERENTIAL)/,scenario regressions followers):
	@mkdir -p $(@D)
	$(LINK) -rdynamic -o $@ $^ $(PMIX_LIBS) $(WRAPS)

$(DIFFERENTIAL)/%.so: $(BUILD)/obj/tests/differential/%.o
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^
