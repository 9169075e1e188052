# BUILD is an aarch64 build, and ARM_ROOT has its libraries.
# shellcheck shell=bash

load ../common

export EMULATOR=qemu-aarch64 QEMU_LD_PREFIX="${ARM_ROOT:-}"
# This processor has BTI and pointer authentication, the latter with a hash that is fast to emulate.
export QEMU_CPU=max,pauth-impdef=on

require_arm_build() {
    [ -n "${ARM_ROOT:-}" ] || skip "needs an aarch64 build: make test-arm runs it"
}
