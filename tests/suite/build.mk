SUITE ?= trixie
SUITE_ROOT = $(abspath $(BUILD))/roots/$(SUITE)

.PHONY: test-suite suite-root

# Kept between runs. It is built again when the list of packages changes.
$(abspath $(BUILD))/roots/%/.complete: packaging/packages | $(filter deps,$(MAKECMDGOALS))
	tests/suite/make-root $* $(@D)
	@touch $@

suite-root: $(SUITE_ROOT)/.complete

test-suite: suite-root test-programs ## as root, run the tests and the sweeps on SUITE=trixie or sid
	BUILD=$(abspath $(BUILD)) SUITE_ROOT=$(SUITE_ROOT) WERROR=$(WERROR) tests/suite/run $(TESTS)
