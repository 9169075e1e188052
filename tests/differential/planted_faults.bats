#!/usr/bin/env bats
# The tester must notice wrong answers, and a plugin that is not in use.

load ../common

run_with_fault() {
    PLANTED_FAULT=$1 LD_PRELOAD="$BUILD/tests/differential/planted_faults.so" \
        run -1 "$BATS_TEST_DIRNAME/run" --script move 0
}

@test "planted fault: one key goes stale" {
    run_with_fault stale
    grep -A1 'WRONG: older than what the node has' <<<"$output" | grep 'asks job:[0-5] .* for global'
}

# bats test_tags=sweep
@test "planted fault: one bit of some byte objects is flipped" {
    run_with_fault bit
    grep -A3 '^WRONG' <<<"$output" | grep 'shmstore  *PMIX_BYTE_OBJECT'
}

# bats test_tags=sweep
@test "planted fault: only the direct get is wrong" {
    run_with_fault direct
    [[ $output == *"WRONG: depends on direct_get"* ]]
}

@test "planted fault: the audit reports a mismatch, in a run that may print other warnings" {
    PLANTED_FAULT=audit LD_PRELOAD="$BUILD/tests/differential/planted_faults.so" \
        run -1 "$BATS_TEST_DIRNAME/run" --script overflow 2
    [[ $output == *"The direct run printed: shmstore: audit: planted"*" 0 wrong"* ]]
}

@test "planted fault: ranks that fall back to hash do not pass" {
    PMIX_MCA_gds_shmstore_max_size=1 run -1 "$BATS_TEST_DIRNAME/run" --script move 0
    [[ $output == *"had no segment in the direct run: job:0 job:1 job:2 job:3 job:4 job:5"* ]]
}
