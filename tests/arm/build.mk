ARM_ROOT = $(abspath $(BUILD))/arm/root
ARM_BUILD = $(abspath $(BUILD))/arm/build

.PHONY: test-arm arm-build arm-programs

ifneq ($(filter test-arm,$(MAKECMDGOALS)),)
deps: export DEPS ?= [a-z]+ test-arm
endif

$(ARM_ROOT)/.complete: tests/arm/make-root | $(filter deps,$(MAKECMDGOALS))
	tests/arm/make-root $(@D)
	@touch $@

# The cross compiler would prefer its own start files, and its own libc if that is installed.
ARM_CC = aarch64-linux-gnu-gcc --sysroot=$(ARM_ROOT) -B$(ARM_ROOT)/usr/lib/gcc/aarch64-linux-gnu/14 \
    -B$(ARM_LIBRARIES) $(addprefix -isystem $(ARM_ROOT)/usr/include,/aarch64-linux-gnu /)
ARM_LIBRARIES = $(ARM_ROOT)/usr/lib/aarch64-linux-gnu
ARM_PKG_CONFIG = PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) PKG_CONFIG_PATH= \
    PKG_CONFIG_LIBDIR=$(ARM_LIBRARIES)/pkgconfig

# Of the sanitizers, only the one for undefined behaviour is used. xxHash makes unaligned loads of
# NEON vectors on purpose.
arm-build: $(ARM_ROOT)/.complete
	$(ARM_PKG_CONFIG) $(MAKE) BUILD=$(ARM_BUILD) CC="$(ARM_CC)" AR=aarch64-linux-gnu-ar \
	    WERROR=-Werror CFLAGS="-O2 -g -mbranch-protection=standard" \
	    LDFLAGS="-Wl,-z,max-page-size=65536,-rpath-link,$(ARM_LIBRARIES)" \
	    SANITIZE_asan="-fsanitize=undefined -fno-sanitize=alignment -fno-sanitize-recover=all" \
	    SANITIZE_tsan= SANITIZE_relaxed="-include tests/arm/relaxed.h" arm-programs

arm-programs: all $(addprefix $(BUILD)/tests/, host/launch host/hello \
    $(addprefix store/,unit property pages race) \
    $(addprefix direct/,lazy relro no-plt no-pie in-data in-relro loader gets.so profiler.so) \
    $(addprefix differential/,scenario lock_boundaries.so) arm/rebound) \
    $(call objects,$(addprefix relaxed/,dstore/insert.c dstore/writer.c client_glue/direct_get.c))

$(BUILD)/tests/arm/libguarded.so: $(call objects,tests/arm/guarded.c)
	@mkdir -p $(@D)
	$(LINK) -shared -o $@ $^

$(BUILD)/tests/arm/rebound: $(call objects,tests/arm/rebound.c client_glue/rebind.c dstore/error.c) \
    $(BUILD)/tests/arm/libguarded.so
	$(LINK) -o $@ $^

test-arm: arm-build ## as root, cross-build for aarch64 and run tests under qemu-user
	$(ARM_PKG_CONFIG) BUILD=$(ARM_BUILD) ARM_ROOT=$(ARM_ROOT) tests/run $(or $(TESTS),tests/arm)
