PLUGIN := $(BUILD)/lib/pmix/pmix_mca_gds_shmstore.so
PLUGIN_SOURCES = $(wildcard $(addsuffix /*.c,plugin adapter server_glue dstore)) \
    $(filter-out %/library.c,$(wildcard client_glue/*.c))
PRODUCTS += $(PLUGIN)

# nodelete: rebound calls outlive PMIx_Finalize, which closes plugins.
# libevent is left to libpmix, whose event loop we join.
# lazy: under another libpmix, which may lack some functions, we must get far enough to decline.
PLUGIN_LDFLAGS = -shared -Wl,-soname,$(notdir $(PLUGIN)),-z,nodelete,-z,lazy
PLUGIN_LIBS = $(PMIX_LIBS) $(DSTORE_LIBS) -ldl

$(PLUGIN): $(call objects,$(PLUGIN_SOURCES))
	@mkdir -p $(@D)
	$(LINK) $(PLUGIN_LDFLAGS) -o $@ $^ $(PLUGIN_LIBS)
