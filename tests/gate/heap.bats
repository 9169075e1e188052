#!/usr/bin/env bats
# A launcher's freed heap goes back to the kernel after a large registration.

load ../common

setup() {
    export PMIX_MCA_gds=shmstore
    cd "$BATS_TEST_TMPDIR" || return
}

heap_is() {
    run -0 timeout 60 "$BUILD/tests/gate/host" heap "${@:2}"
    [ "$output" = "$1" ]
}

@test "heap: what a host has freed after a large registration is given back before it forks" {
    PMIX_MCA_gds='hash' heap_is kept large fork
    heap_is "given back" large fork
}

@test "heap: it is also given back in a host without ranks, which frees it late and never forks" {
    heap_is "given back" large elsewhere late
}

@test "heap: a small job leaves the host's heap alone" {
    heap_is kept small fork
}
