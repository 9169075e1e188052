# The build is named after its PMIx release, which is known only once `make deps` has run. So it is
# linked as BUILD_OBJECT, and the phony target plugin-build puts it in its place, PLUGIN_BUILD.
PMIX_RELEASE = $(shell $(PKG_CONFIG) --modversion pmix | grep -oE '^[0-9]+\.[0-9]+\.[0-9]+')
PLUGIN_BUILD = $(BUILD)/lib/shmstore/pmix-$(PMIX_RELEASE).so
BUILD_OBJECT := $(BUILD)/obj/plugin/build.so
PLUGIN_SOURCES = $(wildcard $(addsuffix /*.c,plugin adapter server_glue dstore)) \
    $(filter-out %/library.c,$(wildcard client_glue/*.c)) common/size_text.c common/trust.c
PRODUCTS += plugin-build

# It does not link libpmix or libevent: their symbols come from the libpmix that called the loader.
PLUGIN_LDFLAGS = -shared -Wl,-z,nodelete
PLUGIN_LIBS = $(DSTORE_LIBS) -ldl

# The loader binds every symbol when it opens a build, so the calls of a get need no stubs.
$(call objects,$(wildcard client_glue/*get.c)): PROJECT_CPPFLAGS += -fno-plt

$(BUILD_OBJECT): $(call objects,$(PLUGIN_SOURCES))
	$(LINK) $(PLUGIN_LDFLAGS) -o $@ $^ $(PLUGIN_LIBS)

.PHONY: plugin-build
plugin-build: $(BUILD_OBJECT)
	@install -D --compare --mode=755 $< $(PLUGIN_BUILD)
