#!/usr/bin/env bats
# More seeds of each script. tests/differential/run takes any seed, and more depth.

load ../common
load passes

# bats test_tags=sweep
@test "differential: two nodes, registered with lone keys" {
    passes exchange 1
}

# bats test_tags=sweep
@test "differential: three nodes, registered with maps only" {
    passes exchange 2
}

# bats test_tags=sweep
@test "differential: one node" {
    passes exchange 3
}

# bats test_tags=sweep
@test "differential: a rank without the plugin connects again after the host's update" {
    passes exchange 4
}

# bats test_tags=sweep
@test "differential: a get names no rank, after the caller has deleted its own value" {
    ((PMIX_MAJOR >= 7)) || skip "only PMIx 7 deletes values"
    passes exchange 6
}

# bats test_tags=sweep
@test "differential: the host's updates of jobs that are registered in other ways" {
    passes updates 1 2 22
}

# bats test_tags=sweep
@test "differential: a rank asks its server about another rank's node, and then reads its own" {
    passes updates 31
}

# bats test_tags=sweep
@test "differential: moves in other layouts" {
    passes move 1 2
}

# bats test_tags=sweep
@test "differential: other irregular registrations" {
    passes registration 0 2 3 7 8 9
}

# bats test_tags=sweep
@test "differential: segments are abandoned at other points" {
    passes fallback 1 2 3 6
}

# bats test_tags=sweep
@test "differential: ranks with libpmix's own shared store connect in every other order" {
    passes mixed 1 2 3 4 5 6 7
    [ "$(grep -cE '^job:[0-5] used (ds21|shmem[23])\.$' <<<"$output")" = 22 ]
}

# bats test_tags=sweep
@test "differential: each kind of store fills the segment, with the ranks started at the other moment" {
    passes overflow {10..19}
}

# bats test_tags=sweep
@test "differential: later jobs change a session that was registered in other ways" {
    passes session 1 2 3 4 5
}

# bats test_tags=sweep
@test "differential: launchers' jobs in other shapes" {
    passes launchers 0 2 {5..14}
}

# bats test_tags=sweep
@test "differential: names with a domain, which is cut off or kept, the job's keys in an array, and no maps" {
    passes names {2..11}
}
