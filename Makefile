# `make help` lists the targets. Each folder's build.mk adds to PRODUCTS or TEST_PROGRAMS.

VERSION := 0.3.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

# Expanded on first use, not here, so that `make deps test` sees what deps has installed.
# PMIx's headers count as system headers: its internal ones do not pass -Wextra.
PMIX_CFLAGS = $(eval PMIX_CFLAGS := \
    $$(patsubst -I%,-isystem %,$$(shell $(PKG_CONFIG) --cflags pmix)) \
    -isystem $$(shell $(PKG_CONFIG) --variable=includedir pmix)/pmix/src/include \
    -idirafter adapter/source_tree)$(PMIX_CFLAGS)
PMIX_LIBS = $(eval PMIX_LIBS := $$(shell $(PKG_CONFIG) --libs pmix))$(PMIX_LIBS)

HAVE_LIBURING = $(eval HAVE_LIBURING := \
    $$(shell $(PKG_CONFIG) --atleast-version=0.7 liburing && echo 1 || echo 0))$(HAVE_LIBURING)

VERSION_MACROS := -DSHMSTORE_VERSION='"$(VERSION)"' \
    $(join -DSHMSTORE_MAJOR= -DSHMSTORE_MINOR= -DSHMSTORE_PATCH=,$(subst ., ,$(VERSION)))
PROJECT_CPPFLAGS = -I. -Iinclude -D_GNU_SOURCE -DHAVE_LIBURING=$(HAVE_LIBURING) $(VERSION_MACROS) \
    $(PMIX_CFLAGS)
WARNINGS := -Wall -Wextra $(WERROR)
COMPILE = $(CC) -std=gnu11 -pthread $(WARNINGS) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# The compiler does not record system headers, so this file changes when PMIx or liburing does.
$(BUILD)/obj/configuration: pmix-found
	@mkdir -p $(@D)
	@now="$$($(PKG_CONFIG) --modversion pmix) $(PMIX_CFLAGS) $(HAVE_LIBURING) $(VERSION)"; \
	    [ "$$now" != "$$(cat $@ 2>/dev/null)" ] || exit 0; echo "$$now" >$@; \
	    [ $(HAVE_LIBURING) = 1 ] || echo "liburing 0.7 or later is missing: building without io_uring"

$(BUILD)/obj/%.o: %.c $(BUILD)/obj/configuration
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

PRODUCTS :=
TEST_PROGRAMS :=
include $(wildcard */build.mk) $(wildcard tests/*/build.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

.PHONY: all pmix-found deps test test-sweeps test-programs lint clean help

all: $(PRODUCTS) ## build the plugin, the library and the programs

pmix-found: | $(filter deps,$(MAKECMDGOALS))
	@$(PKG_CONFIG) --exists pmix || { echo "PMIx's headers are missing: run 'make deps'," \
	    "or point PKG_CONFIG_PATH at pmix.pc" >&2; exit 1; }

deps: ## install the Debian packages that building and testing need
	packaging/install-deps

test-programs: all $(TEST_PROGRAMS)

test: test-programs ## run the tests without the long sweeps; or all that are in TESTS=tests/mpi
	BUILD=$(abspath $(BUILD)) tests/run $(or $(TESTS),--no-sweeps)

test-sweeps: test-programs ## run the long sweeps; TESTS=tests/numa picks some
	BUILD=$(abspath $(BUILD)) tests/run --only-sweeps $(TESTS)

lint: | pmix-found ## run clang-format, clang-tidy, shellcheck, flake8 and mypy
	.ci/lint $(PROJECT_CPPFLAGS)

clean: ## remove the build folder
	rm -rf $(BUILD)

help: ## show this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 15 | sort
