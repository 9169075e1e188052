#!/usr/bin/env bats
# shmstore's answers against hash's. tests/differential/run takes more seeds and more depth.

load ../common

# passes SCRIPT SEED...: the later tests read the reports.
passes() {
    run "$BATS_TEST_DIRNAME/run" --script "$@"
    echo "$output" >>"$BATS_FILE_TMPDIR/reports"
    [ "$status" = 0 ]
    [ "$(grep -cE '^[0-9]{4,} gets, 0 wrong$' <<<"$output")" = $(($# - 1)) ]
}

# A rule is counted where hash gave the answer that docs/answers.md describes, and shmstore the
# better one.
rule_was_needed() {
    grep -E "^ *[0-9]+ $1\$" "$BATS_FILE_TMPDIR/reports"
}

@test "differential: three nodes, registered with arrays" {
    passes exchange 0
}

@test "differential: two nodes, registered with lone keys" {
    passes exchange 1
}

@test "differential: three nodes, registered with maps only" {
    passes exchange 2
}

@test "differential: one node" {
    passes exchange 3
}

@test "differential: a rank without the plugin connects again after the host's update" {
    passes exchange 4
}

@test "differential: a get names no rank, after the caller has deleted its own value" {
    ((PMIX_MAJOR >= 7)) || skip "only PMIx 7 deletes values"
    passes exchange 6
}

@test "differential: refreshes, qualified values and the host's updates" {
    passes updates 0 1 2 22
}

@test "differential: a rank asks its server about another rank's node, and then reads its own" {
    passes updates 31
}

@test "differential: a rank moves to another node" {
    passes move 0 1 2
}

@test "differential: irregular registrations, as ranks, tools and the host see them" {
    passes registration 0 1 2 3 8 9
}

@test "differential: segments are abandoned at different points" {
    passes fallback 0 1 2 3 6
    grep -E 'were delayed up to [1-9][0-9]* times' <<<"$output"
}

@test "differential: some ranks use libpmix's own shared store, and connect in every order" {
    passes mixed 0 1 2 3 4 5 6 7
    [ "$(grep -cE '^job:[0-5] used (ds21|shmem[23])\.$' <<<"$output")" = 24 ]
}

@test "unlike hash: an optional get finds what has reached the node" {
    rule_was_needed found
}

@test "unlike hash: a value that was read once is not served for ever" {
    rule_was_needed newer
}

@test "unlike hash: a running rank sees the host's updates" {
    rule_was_needed host-update
    rule_was_needed realm-update
}

@test "unlike hash: a get without a rank does not depend on earlier gets" {
    rule_was_needed any-rank
}

@test "unlike hash: a private value survives a reply from the server" {
    rule_was_needed private-kept
}

@test "unlike hash: a refresh renews a local rank's value" {
    rule_was_needed refreshed
}

@test "unlike hash: a refresh need not reveal a local rank's remote value" {
    [ "$PMIX_MAJOR" -ge 5 ] || skip "PMIx 4 does not refresh local ranks"
    rule_was_needed remote-hidden
}

@test "unlike hash: a successful get with the global scope has a value" {
    [ "$PMIX_MAJOR" = 4 ] || skip "only PMIx 4 loses the value"
    rule_was_needed has-value
}
