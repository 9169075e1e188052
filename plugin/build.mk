# A server's build is named after its PMIx release, which is known only once `make deps` has run. So
# it is linked as BUILD_OBJECT, and the phony target plugin-build puts it in its place, PLUGIN_BUILD.
PMIX_RELEASE = $(shell $(PKG_CONFIG) --modversion pmix | grep -oE '^[0-9]+\.[0-9]+\.[0-9]+')
PLUGIN_BUILD = $(BUILD)/lib/shmstore/pmix-$(PMIX_RELEASE).so
BUILD_OBJECT := $(BUILD)/obj/plugin/build.so
RANK_SIDE := $(BUILD)/lib/shmstore/rank.so
PRODUCTS += plugin-build $(RANK_SIDE)

SERVER_SOURCES = plugin/server.c plugin/parameters.c common/size_text.c common/trust.c \
    $(wildcard adapter/*.c server_glue/*.c joblog/*.c dstore/*.c)
RANK_SOURCES = plugin/rank.c plugin/parameters.c common/size_text.c \
    $(filter-out %/library.c,$(wildcard client_glue/*.c)) $(wildcard adapter/rank/*.c) \
    $(patsubst %,adapter/%.c,codec column cpuset fallback gate hash hostname kernel_file kval \
    libraries message published qualified release schema selection topology_inputs topology_xml) \
    $(patsubst %,dstore/%.c,descriptor epoch error handover huge lookup mailbox reader walk)

# Neither links libpmix or libevent: their symbols come from the libpmix that called the loader.
PLUGIN_LDFLAGS = -shared -Wl,-z,nodelete
SERVER_LIBS = $(DSTORE_LIBS) -ldl

# The loader binds every symbol when it opens a side, so the calls of a get need no stubs.
$(call objects,$(wildcard client_glue/*get.c)): PROJECT_CPPFLAGS += -fno-plt

$(BUILD_OBJECT): $(call objects,$(SERVER_SOURCES))
	$(LINK) $(PLUGIN_LDFLAGS) -o $@ $^ $(SERVER_LIBS)

$(RANK_SIDE): $(call objects,$(RANK_SOURCES)) $(OLD_GLIBC)
	@mkdir -p $(@D)
	$(LINK) $(OLD_GLIBC_LDFLAGS) $(PLUGIN_LDFLAGS) -o $@ $^

.PHONY: plugin-build
plugin-build: $(BUILD_OBJECT)
	@install -D --compare --mode=755 $< $(PLUGIN_BUILD)
