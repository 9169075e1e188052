#!/usr/bin/env bats
# A plugin that was built for one libpmix, under another: this machine's and the suite's.

load ../common
load ../mpi/jobs

setup() {
    [ -n "${SUITE_ROOT:-}" ] || skip "needs a second PMIx: make test-suite runs it"
    require_system_pmix
    HOST_VERSION="$(release_of pkg-config --modversion pmix)"
    SUITE_VERSION="$(release_of in_suite pkg-config --modversion pmix)"
    [ "$HOST_VERSION" != "$SUITE_VERSION" ] || skip "the suite has this machine's PMIx"
}

release_of() {
    "$@" | grep -oE '^[0-9]+\.[0-9]+\.[0-9]+'
}

in_suite() {
    bounded "$BATS_TEST_DIRNAME/enter" "$SUITE_ROOT" "$@"
}

# With this machine's compiler, as on a site with several PMIx. The suite's own build needs a newer
# C library than there is here, so that the loader would refuse it before it could speak.
build_for_suite() {
    local headers
    headers="$SUITE_ROOT$(in_suite pkg-config --variable=includedir pmix)"
    printf '%s\n' "includedir=$headers" "Name: pmix" "Description: the suite's headers" \
        "Version: $SUITE_VERSION" "Cflags: -I$headers -I$headers/pmix" \
        "Libs: $(pkg-config --libs pmix)" >"$1/pmix.pc"
    PKG_CONFIG_PATH="$1" MAKEFLAGS='' \
        make -s -j2 -C "$SOURCE" BUILD="$1" CFLAGS=-O0 "$1/lib/pmix/${PLUGIN##*/}"
}

# expect_declined BUILT_FOR RUNS_ON: mpirun and each of two ranks may say it, once.
expect_declined() {
    local count
    # shellcheck disable=SC2154 # `run` sets it
    count="$(wc -l <<<"$stderr")"
    ((count <= 3))
    expect_reports 2 'segment=no$'
    expect_messages "$count" ".* built for PMIx $1, but this is PMIx $2"
}

@test "the suite's libpmix with this machine's plugin: one line, and the job runs on hash" {
    install -D -t "$SUITE_ROOT/foreign" "$PLUGIN"
    in_suite make -s BUILD=/build /build/tests/mpi/job
    for gds in shmstore shmstore,hash; do
        launch in_suite OMPI_ALLOW_RUN_AS_ROOT{,_CONFIRM}=1 OMPI_MCA_btl_tcp_if_include=lo \
            PMIX_MCA_gds="$gds" PMIX_MCA_mca_base_component_path=/foreign \
            mpirun --oversubscribe -n 2 /build/tests/mpi/job
        expect_declined "$HOST_VERSION" "$SUITE_VERSION"
    done
}

@test "this machine's libpmix with the suite's plugin: one line, and the job runs on hash" {
    build_for_suite "$BATS_TEST_TMPDIR"
    for gds in shmstore shmstore,hash; do
        PMIX_MCA_gds="$gds" PMIX_MCA_mca_base_component_path="$BATS_TEST_TMPDIR/lib/pmix" \
            launch bounded mpirun -n 2 "$JOB"
        expect_declined "$SUITE_VERSION" "$HOST_VERSION"
    done
}
