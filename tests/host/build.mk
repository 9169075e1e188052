# libhost.a holds job.h's and server.h's functions, for other small hosts.
$(BUILD)/tests/host/libhost.a: \
    $(call objects,$(addprefix tests/host/,info_list.c job.c job_info.c launchers.c layout.c server.c))
	@mkdir -p $(@D)
	$(AR) rcs $@ $^

$(BUILD)/tests/host/launch: \
    $(call objects,$(addprefix tests/host/,launch.c hub.c link.c node.c requests.c upcalls.c)) \
    $(BUILD)/tests/host/libhost.a
	$(LINK) -o $@ $^ $(PMIX_LIBS)

$(BUILD)/tests/host/hello: $(call objects,tests/host/hello.c) $(BUILD)/tests/host/libhost.a
	$(LINK) -o $@ $^ $(PMIX_LIBS)

TEST_PROGRAMS += $(BUILD)/tests/host/launch $(BUILD)/tests/host/hello
