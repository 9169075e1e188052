.PHONY: install install-build uninstall deb dist rpm modulefile demo pmix-supported

# Beside these goals, `make deps` installs only what they need.
OTHER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
ifneq ($(OTHER_GOALS),)
ifeq ($(filter-out all install install-build,$(OTHER_GOALS)),)
deps: export DEPS ?= build
else ifeq ($(filter-out all install install-build deb,$(OTHER_GOALS)),)
deps: export DEPS ?= build deb
else ifeq ($(filter-out all install install-build deb demo,$(OTHER_GOALS)),)
deps: export DEPS ?= build test
endif
endif

# Before any compiler can trip over a header that an unsupported PMIx lacks.
pmix-found: pmix-supported
pmix-supported: | $(filter deps,$(MAKECMDGOALS))
	@! $(PKG_CONFIG) --exists pmix || \
	    $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) -Wfatal-errors -E adapter/libpmix.h >/dev/null

install install-build uninstall deb dist rpm modulefile demo: export BUILD := $(BUILD)
install install-build uninstall deb dist rpm modulefile: export VERSION := $(VERSION)
install install-build uninstall modulefile: export PREFIX := $(PREFIX)
deb: export PKG_CONFIG := $(PKG_CONFIG)

install: all ## install under PREFIX (default /usr/local), below DESTDIR if that is set
	packaging/install all $(PMIX_RELEASE)

install-build: plugin-build ## add only a server's build for this PMIx to an installation
	packaging/install build $(PMIX_RELEASE)

uninstall: ## remove this PMIx's build, and the rest if it was the last; or PMIX_RELEASE=all
	packaging/install remove $(PMIX_RELEASE)

deb: all ## build a Debian package in the build folder
	packaging/make-deb $(PMIX_RELEASE)

dist: ## write the source archive, and recipes for RPM, Spack and EasyBuild, to BUILD/dist
	packaging/make-dist

rpm: dist ## build an RPM package in BUILD/rpm; RPMFLAGS go to rpmbuild
	packaging/make-rpm $(RPMFLAGS)

modulefile: ## write a modulefile for PREFIX to BUILD/modulefiles
	packaging/make-modulefile

demo: all $(BUILD)/tests/mpi/job ## run an MPI job on shmstore, and compare the stores
	@packaging/demo
