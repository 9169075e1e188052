#!/usr/bin/env bats
# The right value in cases where a wrong one is easy to give. regressions.c has the programs.

load ../common

setup() {
    export PMIX_MCA_gds=shmstore PMIX_SHMSTORE_AUDIT=1
    cd "$BATS_TEST_TMPDIR" || return
}

# run_case CASE [ARGUMENT]
run_case() {
    run -0 "$BUILD/tests/host/launch" --nodes 2 --ranks 2 --deadline 30 --quirk minimal -- \
        env LD_PRELOAD="$BUILD/tests/differential/lock_boundaries.so" \
        "$BUILD/tests/differential/regressions" "$@"
    [[ $output != *"shmstore: audit"* ]]
}

# expect_ranks_using COUNT STORE
expect_ranks_using() {
    [ "$(grep -c "^rank . is right, and uses $2\$" <<<"$output")" = "$1" ]
}

@test "regression: a rank's puts stay current after a refresh of its hostname, node id or size" {
    for key in pmix.hname pmix.nodeid pmix.local.size; do
        run_case refresh "$key"
        expect_ranks_using 4 'a segment'
    done
}

@test "regression: a rank that is restarted on another node is read with its new value" {
    [[ "$(pkg-config --modversion pmix)" != 5.0.[01] ]] || skip "this PMIx refuses every refresh"
    run_case move
    expect_ranks_using 4 'a segment'
}

@test "regression: a get finds its value wherever in its course the segment is abandoned" {
    export PMIX_MCA_gds_shmstore_max_size=1M
    for ((boundary = 1; ; boundary++)); do
        rm -f paused overflowed
        run_case abandon "$boundary"
        expect_ranks_using 2 hash
        expect_ranks_using 2 'a segment'
        [[ $output == *"the get was interrupted"* ]] || break
    done
    # The get looks for the value, takes the server's reply, and looks again.
    ((boundary > 6))
}

@test "regression: after a fallback, an optional get finds what was read, and any other the newest" {
    for direct_get in 1 0; do
        PMIX_MCA_gds_shmstore_max_size=1M PMIX_MCA_gds_shmstore_direct_get=$direct_get run_case kept
        expect_ranks_using 4 hash
        [[ $output == *"would outgrow max_size"* ]]
    done
}

@test "regression: the host's second value for a lone node or app key replaces its first" {
    run_case lone-keys
    expect_ranks_using 4 'a segment'
}

@test "regression: an array with a node's name and id adds to what was stored under its name" {
    run_case node-array
    expect_ranks_using 4 'a segment'
}

@test "regression: a private value outlives a reply, also if the segment lacks its key" {
    for direct_get in 1 0; do
        PMIX_MCA_gds_shmstore_direct_get=$direct_get run_case private
        expect_ranks_using 4 'a segment'
    done
}

@test "regression: a get that names no rank finds the host's update of a job's key" {
    ((PMIX_MAJOR >= 7)) || skip "older releases need the wildcard rank for a job's key"
    run_case job-key
    expect_ranks_using 4 'a segment'
}
