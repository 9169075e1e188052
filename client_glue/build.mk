LIBSHMSTORE := $(BUILD)/lib/libshmstore.so
PRODUCTS += $(LIBSHMSTORE)

$(LIBSHMSTORE).1: $(call objects,client_glue/library.c) client_glue/library.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F),--version-script,client_glue/library.map,-z,defs -o $@ $< -ldl

$(LIBSHMSTORE): $(LIBSHMSTORE).1
	ln -sf $(<F) $@
