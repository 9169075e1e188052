LOADER := $(BUILD)/lib/pmix/pmix_mca_gds_shmstore.so
OLD_LOADERS := $(patsubst %,$(BUILD)/lib/shmstore/old-pmix/mca_%_shmstore.so,gds pcompress)
PRODUCTS += $(LOADER) $(OLD_LOADERS)

# nodelete: it remembers its side beyond PMIx_Finalize, which closes plugins.
$(LOADER): $(call objects,$(wildcard loader/*.c joblog/*.c) plugin/parameters.c dstore/thread.c \
    $(patsubst %,adapter/%.c,fallback message release selection) \
    $(patsubst %,common/%.c,parameter_text size_text trust)) $(OLD_GLIBC)
	@mkdir -p $(@D)
	$(LINK) $(OLD_GLIBC_LDFLAGS) -shared -Wl,-soname,$(@F),-z,nodelete,-z,defs -o $@ $^

$(OLD_LOADERS): | $(LOADER)
	@mkdir -p $(@D)
	ln -sf ../../pmix/$(notdir $(LOADER)) $@
