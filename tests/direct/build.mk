DIRECT := $(BUILD)/tests/direct
DIRECT_PROGRAMS := $(addprefix $(DIRECT)/,lazy relro no-plt no-pie in-data in-relro)
TEST_PROGRAMS += $(DIRECT_PROGRAMS) $(addprefix $(DIRECT)/,loader gets.so profiler.so)

$(DIRECT)/lazy: BINDING := -Wl,-z,lazy
$(DIRECT)/relro: BINDING := -Wl,-z,relro,-z,now
$(DIRECT)/no-plt: BINDING := -fno-plt -Wl,-z,relro,-z,now
$(DIRECT)/no-pie: BINDING := -fno-pie -no-pie -DTHROUGH_POINTER
$(DIRECT)/in-data: BINDING := -fpie -pie -DPOINTER_IN='".data"'
$(DIRECT)/in-relro: BINDING := -fpie -pie -Wl,-z,relro,-z,now -DPOINTER_IN='".data.rel.ro"'

$(DIRECT_PROGRAMS): tests/direct/rank.c tests/direct/gets.c tests/direct/gets.h | pmix-found
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) $(BINDING) -o $@ $(filter %.c,$^) $(PMIX_LIBS) -lseccomp

$(DIRECT)/loader: $(call objects,tests/direct/rank.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) -lseccomp

$(DIRECT)/%.so: $(call objects,tests/direct/%.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^ $(PMIX_LIBS)
