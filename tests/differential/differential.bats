#!/usr/bin/env bats
# shmstore's answers against hash's. Each script is played once, and sweeps.bats has more seeds.

load ../common
load passes

# A rule is counted where hash gave the answer that docs/answers.md describes, and shmstore the
# better one.
rule_was_needed() {
    grep -E "^ *[0-9]+ $1\$" "$BATS_FILE_TMPDIR/reports"
}

@test "differential: three nodes exchange values in every way" {
    passes exchange 0
}

@test "differential: refreshes, qualified values and the host's updates" {
    passes updates 0
}

@test "differential: a rank moves to another node" {
    passes move 0
}

@test "differential: an irregular registration, as ranks, tools and the host see it" {
    passes registration 1
}

@test "differential: segments are abandoned while ranks fetch" {
    passes fallback 0
    grep -E 'were delayed up to [1-9][0-9]* times' <<<"$output"
}

@test "differential: some ranks use libpmix's own shared store" {
    passes mixed 0
    [ "$(grep -cE '^job:[34] used (ds21|shmem[23])\.$' <<<"$output")" = 2 ]
}

@test "differential: each kind of store by the host fills the segment, and loses nothing" {
    passes overflow 0 1 2 3 4 5
}

# bats test_tags=sweep
@test "differential: a commit, a qualified put, a fence and a direct modex fill the segment" {
    passes overflow 6 7 8 9
}

@test "differential: later jobs change the session" {
    passes session 0
}

@test "differential: ORTE, PRRTE and Slurm register a job, also from a node without ranks" {
    passes launchers 1 3 4
}

@test "differential: Slurm has its own names for nodes, and PRRTE's aliases reach a node without ranks" {
    passes names 0 1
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

@test "unlike hash: each node has the ranks that the maps give it" {
    rule_was_needed maps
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
