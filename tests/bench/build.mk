TEST_PROGRAMS += $(BUILD)/tests/bench/marks

$(BUILD)/tests/bench/marks: $(call objects,tests/bench/marks.c bench/operations/report.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^
