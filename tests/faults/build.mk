FAULTS := $(BUILD)/tests/faults
FAULTS_RANK := $(addprefix tests/faults/,rank.c exchange.c generations.c visits.c waiting.c)
FAULTS_PRELOADS := $(addprefix $(FAULTS)/,fail.so hanging_log.so reserve.so steer.so use_up_tls.so)
FAULTS_PROGRAMS := $(FAULTS_PRELOADS) \
    $(addprefix $(FAULTS)/,rank rank-asan crowd succession spoilt_fence peer forbid tour \
    no_tail_calls.so no_tail_calls_rank.so other_format.so tls_block.so)
TEST_PROGRAMS += $(FAULTS_PROGRAMS)

$(FAULTS)/rank: $(call objects,$(FAULTS_RANK))
$(FAULTS)/rank-asan: $(call objects,$(addprefix asan/,$(FAULTS_RANK)))
$(addprefix $(FAULTS)/,crowd succession spoilt_fence): $(FAULTS)/%: $(BUILD)/obj/tests/faults/%.o \
    $(BUILD)/tests/host/libhost.a
$(FAULTS)/peer: $(call objects,tests/faults/peer.c $(DSTORE_SOURCES))
$(FAULTS)/forbid: $(call objects,tests/faults/forbid.c)
$(FAULTS)/tour: $(call objects,tests/faults/tour.c tests/faults/exchange.c) $(LIBSHMSTORE)
$(FAULTS)/no_tail_calls.so: $(call objects,$(addprefix no_tail_calls/,$(SERVER_SOURCES)))
$(FAULTS)/no_tail_calls_rank.so: $(call objects,$(addprefix no_tail_calls/,$(RANK_SOURCES)))
$(FAULTS)/other_format.so: $(call objects,$(RANK_SOURCES:dstore/%=other_format/dstore/%))
$(FAULTS_PRELOADS) $(FAULTS)/tls_block.so: $(FAULTS)/%.so: $(BUILD)/obj/tests/faults/%.o

$(addprefix $(FAULTS)/,rank crowd succession spoilt_fence): private FAULTS_FLAGS = $(PMIX_LIBS)
$(FAULTS)/rank-asan: private FAULTS_FLAGS = $(SANITIZE_asan) $(PMIX_LIBS)
$(FAULTS)/peer: private FAULTS_FLAGS = $(DSTORE_LIBS)
$(FAULTS)/forbid: private FAULTS_FLAGS = -lseccomp
$(FAULTS)/tour: private FAULTS_FLAGS = -Wl,-rpath,$(abspath $(BUILD))/lib $(PMIX_LIBS)
$(FAULTS)/no_tail_calls.so: private FAULTS_FLAGS = \
    $(PLUGIN_LDFLAGS) -Wl,--gc-sections $(SERVER_LIBS)
$(FAULTS)/no_tail_calls_rank.so: private FAULTS_FLAGS = $(PLUGIN_LDFLAGS) -Wl,--gc-sections
$(FAULTS)/other_format.so: private FAULTS_FLAGS = $(PLUGIN_LDFLAGS)
$(FAULTS)/fail.so $(FAULTS)/steer.so: \
    private FAULTS_FLAGS = -shared -Wl,--no-as-needed -lnuma -luring
$(addprefix $(FAULTS)/,hanging_log.so reserve.so use_up_tls.so tls_block.so): \
    private FAULTS_FLAGS = -shared

$(FAULTS_PROGRAMS):
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(FAULTS_FLAGS)

$(BUILD)/obj/other_format/%.o: %.c | pmix-found
	@mkdir -p $(@D)
	$(COMPILE) -include tests/faults/other_format.h -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

# The plugin for the sweep of failed calls. A tail call leaves no trace of its place on the stack,
# and a function that only the commands use would count as never reached.
$(BUILD)/obj/no_tail_calls/%.o: %.c $(BUILD)/obj/configuration
	@mkdir -p $(@D)
	$(COMPILE) -O1 -g -fno-optimize-sibling-calls -ffunction-sections -U_FORTIFY_SOURCE \
	    -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<
