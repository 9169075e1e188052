#!/usr/bin/env bats
# Two releases of PMIx together: this machine's and the suite's.

# It builds in the suite's root.
# bats file_tags=alone

load ../common
load ../mpi/jobs
load ../topology/topology

setup() {
    [ -n "${SUITE_ROOT:-}" ] || skip "needs a second PMIx: make test-suite runs it"
    require_system_pmix
    SUITE_RELEASE="$(in_suite pkg-config --modversion pmix | grep -oE '^[0-9]+\.[0-9]+\.[0-9]+')"
    [ "$PMIX_RELEASE" != "$SUITE_RELEASE" ] || skip "the suite has this machine's PMIx"

    # The suite sees it as $PREFIX, and this machine below the suite's root.
    PREFIX="/$(basename "$(mktemp -d "$SUITE_ROOT/prefix.XXXXXX")")"
    MAKEFLAGS='' make -s -C "$SOURCE" BUILD="$BUILD" install PREFIX="$SUITE_ROOT$PREFIX"
    make_in_suite "$SUITE_BUILD/tests/mpi/job"
    unset PMIX_MCA_mca_base_component_path
}

teardown() {
    [ -z "${PREFIX:-}" ] || rm -r "$SUITE_ROOT$PREFIX"
}

in_suite() {
    bounded "$BATS_TEST_DIRNAME/enter" "$SUITE_ROOT" "$@"
}

make_in_suite() {
    TIME_LIMIT=500 in_suite make -s -j2 BUILD="$SUITE_BUILD" PREFIX="$PREFIX" "$@"
}

# suite_job [NAME=VALUE...] [COMMAND...]: a job under the suite's mpirun.
suite_job() {
    launch in_suite HOME="$PREFIX" OMPI_ALLOW_RUN_AS_ROOT{,_CONFIRM}=1 \
        OMPI_MCA_btl_tcp_if_include=lo "$@" mpirun --oversubscribe -n 2 "$SUITE_BUILD/tests/mpi/job"
}

@test "releases: after an upgrade of PMIx, jobs run on hash, and the commands still work" {
    local gds
    for gds in shmstore shmstore,hash; do
        suite_job PMIX_MCA_gds="$gds" PMIX_MCA_mca_base_component_path="$PREFIX/lib/pmix"
        expect_reports 2 'segment=no$'
        expect_messages 1 ".* no usable build for PMIx $SUITE_RELEASE"
    done

    run -0 in_suite HOME="$PREFIX" "$PREFIX/bin/shmstore" enable --user
    [[ "$output" == *"Ranks on PMIx $SUITE_RELEASE are served, but a launcher on it is not"* ]]
    suite_job
    expect_on_hash 2
    run -1 in_suite HOME="$PREFIX" "$PREFIX/bin/shmstore" check
    [[ "$output" == *wrong-libpmix*"make install-build"* ]]
}

@test "releases: two builds in one prefix each serve their release, under one setting" {
    make_in_suite install-build
    suite_job "$PREFIX/bin/shmstore" run --
    expect_on_shmstore 2
    in_suite HOME="$PREFIX" "$PREFIX/bin/shmstore" enable --user
    suite_job
    expect_on_shmstore 2
    in_suite HOME="$PREFIX" "$PREFIX/bin/shmstore" check

    launch bounded "$SUITE_ROOT$PREFIX/bin/shmstore" run -- mpirun -n 2 "$JOB"
    expect_on_shmstore 2
}

@test "releases: a build under another release's name is declined" {
    mv "$SUITE_ROOT$PREFIX"/lib/shmstore/pmix-{"$PMIX_RELEASE","$SUITE_RELEASE"}.so
    suite_job "$PREFIX/bin/shmstore" run --
    expect_reports 2 'segment=no$'
    expect_messages 1 ".* no usable build for PMIx $SUITE_RELEASE"
}

@test "releases: a rank on the suite's hwloc reads the segment, but discovers the hardware" {
    local rank="$SUITE_BUILD/tests/topology/topology-rank"
    make_in_suite install-build "$rank"
    TMPDIR=/tmp launch bounded "$SUITE_ROOT$PREFIX/bin/shmstore" run --trace -- \
        "$BUILD/tests/host/launch" -- "$SOURCE/tests/differential/in-root" "$SUITE_ROOT" \
        env PMIX_MCA_mca_base_component_path="$PREFIX/lib/pmix" "$rank"
    expect_discoveries 2 "another hwloc"
}

# tester_passes --servers|--ranks: with that side from the suite, and the other from this machine.
tester_passes() {
    make_in_suite test-programs
    "$SOURCE/tests/differential/run" "$1" "$SUITE_ROOT:$SUITE_BUILD" 1 >"$BATS_TEST_TMPDIR/report" ||
        { cat "$BATS_TEST_TMPDIR/report" && false; }
    expect_lines 10 '^[0-9]{3,} gets, 0 wrong$' "$(<"$BATS_TEST_TMPDIR/report")"
}

@test "releases: the suite's ranks get the right answers from this machine's servers" {
    tester_passes --ranks
}

@test "releases: this machine's ranks get the right answers from the suite's servers" {
    tester_passes --servers
}
