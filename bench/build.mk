GET_LATENCY := $(BUILD)/bin/get-latency
PRODUCTS += $(GET_LATENCY)

$(GET_LATENCY): $(call objects,$(wildcard bench/*.c) tools/json.c dstore/size_text.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PMIX_LIBS) -lm
