.PHONY: install uninstall deb demo pmix-supported

# Beside these goals, `make deps` installs only what they need.
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
ifneq ($(OTHER_GOALS),)
ifeq ($(filter-out all install,$(OTHER_GOALS)),)
deps: export DEPS ?= build
else ifeq ($(filter-out all install deb,$(OTHER_GOALS)),)
deps: export DEPS ?= build deb
else ifeq ($(filter-out all install deb demo,$(OTHER_GOALS)),)
deps: export DEPS ?= build test
endif
endif

# Before any compiler can trip over a header that an unsupported PMIx lacks.
pmix-found: pmix-supported
pmix-supported: | $(filter deps,$(MAKECMDGOALS))
	@! $(PKG_CONFIG) --exists pmix || \
	    $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) -Wfatal-errors -E adapter/libpmix.h >/dev/null

install uninstall deb demo: export BUILD := $(BUILD)
install uninstall deb: export VERSION := $(VERSION)
install uninstall: export PREFIX := $(PREFIX)
deb: export PKG_CONFIG := $(PKG_CONFIG)

install: all ## install under PREFIX (default /usr/local), below DESTDIR if that is set
	packaging/install

uninstall: ## remove what install installed
	packaging/install --remove

deb: all ## build a Debian package in the build folder
	packaging/make-deb

demo: all $(BUILD)/tests/mpi/job ## run an MPI job on shmstore, and compare the stores
	@packaging/demo
