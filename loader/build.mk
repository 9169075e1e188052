LOADER := $(BUILD)/lib/pmix/pmix_mca_gds_shmstore.so
PRODUCTS += $(LOADER)

# nodelete: it remembers its build beyond PMIx_Finalize, which closes plugins.
$(LOADER): $(call objects,$(wildcard loader/*.c) adapter/message.c adapter/selection.c \
    plugin/parameters.c common/size_text.c common/trust.c)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F),-z,nodelete,-z,defs -o $@ $^ -ldl
