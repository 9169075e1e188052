PROBE := $(BUILD)/lib/shmstore/probe.so
PRODUCTS += $(PROBE)

$(PROBE): $(call objects,$(wildcard probe/*.c) adapter/selection.c) $(OLD_GLIBC)
	@mkdir -p $(@D)
	$(LINK) $(OLD_GLIBC_LDFLAGS) -shared -Wl,-z,defs -o $@ $^
