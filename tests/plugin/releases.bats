#!/usr/bin/env bats
# What the rank side assumes of a libpmix, and what it does with a release that it has never seen.
# shellcheck disable=SC2154 # `run` sets $stderr

load ../common
load ../mpi/jobs

STACKS="$BUILD/stacks"

# job_of RANK'S SETTING...: two ranks exchange values, and say what the plugin did.
job_of() {
    PMIX_MCA_gds=shmstore launch bounded "$BUILD/tests/host/launch" --nodes 1 --ranks 2 -- \
        env "$@" "$COUNT_GETS" "$BUILD/tests/setups/rank"
}

# job_on_renamed RELEASE OLD NEW: the ranks have that stack's libpmix, with another version text.
job_on_renamed() {
    [ -e "$STACKS/complete" ] || skip "needs conda-forge's MPI stacks: make stacks, with micromamba"
    local folder="$STACKS/opt/pmix-$1/lib" copy="$BATS_TEST_TMPDIR/libpmix.so.2"
    LC_ALL=C sed "s/OpenPMIx $2/OpenPMIx $3/" "$folder/libpmix.so.2" >"$copy"
    grep -qF "OpenPMIx $3" "$copy"
    job_of LD_LIBRARY_PATH="$BATS_TEST_TMPDIR:$folder" PMIX_PKGLIBDIR="$folder/pmix"
}

@test "releases: the adapter's layout is that of this PMIx's headers" {
    run -0 "$BUILD/tests/plugin/layout"
    [ "$output" = "$PMIX_RELEASE has 0 differences" ]
}

@test "releases: an unknown patch release that is like the last one is served" {
    job_on_renamed 6.1 6.1.0 6.1.7
    expect_direct_gets 2
}

@test "releases: a release whose structs are not those of its number is declined" {
    job_on_renamed 5.0.8 5.0.8 5.0.9
    expect_reports 2 'segment=no$'
    expect_lines 2 'PMIx 5.0.9: its private structs are not those of that release' "$stderr"
}

# 5.0.7 gave hash's fetch one more argument, and changed no size.
@test "releases: a snapshot whose hash is called in another way is declined" {
    job_on_renamed 5.0.6 '5.0.6 (P' '5.0.7a ('
    expect_reports 2 'segment=no$'
    expect_lines 2 'PMIx 5.0.7: its hash store has failed a trial' "$stderr"
}

@test "releases: an unknown series is declined" {
    job_on_renamed 6.1 6.1.0 6.2.0
    expect_reports 2 'segment=no$'
    expect_lines 2 'PMIx 6.2.0: .* does not know that series' "$stderr"
}

@test "releases: the loader has the gds interface of the libpmix that opens it" {
    if ((PMIX_MAJOR >= 7)); then
        job_of LD_PRELOAD="$BUILD/tests/plugin/other_interface.so"
    else
        job_of
    fi
    expect_direct_gets 2
}
