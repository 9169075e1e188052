#!/usr/bin/env bats
# operation-costs runs every operation, and marks by its rule. Nothing here judges a real time.

load ../common

export PATH="$BUILD/bench:$BUILD/tests/bench:$PATH"

# bats test_tags=sweep
@test "operation-costs: every operation gives the right answers under both stores" {
    run --separate-stderr operation-costs --ranks 160 --repeats 1
    [[ "$status" == [03] ]]
    [ "$(tail -n +3 <<<"$output" | cut -d' ' -f2)" = "$(operation-costs --list)" ]
    # Before PMIx 5, hash cannot give a rank its neighbour's qualified values.
    [ "$PMIX_MAJOR" -ge 5 ] || output="$(grep -v '^| qualified-.*failed under hash' <<<"$output")"
    [[ "$output" != *failed* ]]
}

@test "operation-costs: a store that falls back fails, and an unknown operation is refused" {
    PMIX_MCA_gds_shmstore_max_size=100 run -1 operation-costs --ranks 160 --repeats 1 refresh
    [[ "$output" == *"failed under shmstore: served by hash instead"* ]]
    run -2 operation-costs refresh nothing
    [[ "$output" == *"there is no operation 'nothing'"* ]]
}

@test "operation-costs: cost and growth are marked, and noise is not" {
    run -0 marks 10 100 14 140 10
    [ "$output" = "| operation | 0.0 / 0.0 | 0.0 / 0.0 | 14000 / 10000 | 14000 / 10000 | |" ]
    run -0 marks 0.01 0.01 0.1 0.9 1
    run -1 marks 10 100 16 160 10
    [[ "$output" == *"| cost in the server |" ]]
    run -1 marks 100 100 10 100 1
    [[ "$output" == *"| growth in the server |" ]]
    run -0 marks 100 200 10 100 10
}
