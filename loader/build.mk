LOADER := $(BUILD)/lib/pmix/pmix_mca_gds_shmstore.so
OLD_LOADER := $(BUILD)/lib/shmstore/old-pmix/mca_gds_shmstore.so
PRODUCTS += $(LOADER) $(OLD_LOADER)

# nodelete: it remembers its side beyond PMIx_Finalize, which closes plugins.
$(LOADER): $(call objects,$(wildcard loader/*.c) adapter/message.c adapter/release.c \
    adapter/selection.c plugin/parameters.c common/size_text.c common/trust.c) $(OLD_GLIBC)
	@mkdir -p $(@D)
	$(LINK) $(OLD_GLIBC_LDFLAGS) -shared -Wl,-soname,$(@F),-z,nodelete,-z,defs -o $@ $^

$(OLD_LOADER): | $(LOADER)
	@mkdir -p $(@D)
	ln -sf ../../pmix/$(notdir $(LOADER)) $@
