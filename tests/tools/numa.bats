#!/usr/bin/env bats
# What `shmstore ls` and `check` say of NUMA nodes, in a guest that has two.

# The guests' image is made anew for each file.
# bats file_tags=sweep,alone

load tools
# The rig looks for its files beside the test.
RIG="$SOURCE/tests/numa"
BATS_TEST_DIRNAME="$RIG" load guest

@test "ls, check: two NUMA nodes, each with the pages of one replica" {
    BATS_TEST_DIRNAME="$RIG" require_guest cpu+memory cpu+memory
    PMIX_MCA_gds=shmstore run -0 --separate-stderr in_guest \
        mpirun -n 2 --map-by numa --bind-to numa "$BUILD/tests/tools/publish" \
        "$BUILD/bin/shmstore ls --json && $BUILD/bin/shmstore ls --json"
    output="$(jq -s . <<<"$output")"
    holds '.[0] == .[1] and (.[0][0] | .copies == 2 and (.pages | keys) == ["0", "1"] and
        .pages["0"] == .pages["1"] and .pages["0"] * 4096 >= .live_bytes + .dead_bytes)'

    run -0 --separate-stderr in_guest "$BUILD/bin/shmstore" check --json
    holds '.numa_nodes == 2 and .may_place_pages'
}
