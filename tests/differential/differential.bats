#!/usr/bin/env bats
# shmstore's answers against hash's. tests/differential/run takes more seeds and more depth.

load ../common

setup_file() {
    local seed
    for seed in 0 1 2 3; do
        "$BATS_TEST_DIRNAME/run" "$seed" >"$BATS_FILE_TMPDIR/$seed" 2>&1 ||
            touch "$BATS_FILE_TMPDIR/$seed.failed"
    done
}

finds_no_difference() {
    cat "$BATS_FILE_TMPDIR/$1"
    [ ! -e "$BATS_FILE_TMPDIR/$1.failed" ]
    grep -qE '^[0-9]{5,} gets, 0 wrong$' "$BATS_FILE_TMPDIR/$1"
}

# A rule is counted where hash gave the answer that docs/answers.md describes, and shmstore the
# better one.
rule_was_needed() {
    grep -E "^ *[0-9]+ $1\$" "$BATS_FILE_TMPDIR"/?
}

@test "differential: three nodes, registered with arrays" {
    finds_no_difference 0
}

@test "differential: two nodes, registered with lone keys" {
    finds_no_difference 1
}

@test "differential: three nodes, registered with maps only" {
    finds_no_difference 2
}

@test "differential: one node" {
    finds_no_difference 3
}

@test "unlike hash: an optional get finds what has reached the node" {
    rule_was_needed found
}

@test "unlike hash: a value that was read once is not served for ever" {
    rule_was_needed newer
}

@test "unlike hash: a running rank sees the host's updates" {
    rule_was_needed host-update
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
