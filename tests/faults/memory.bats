#!/usr/bin/env bats
# What a segment makes a node hold. `make bench PARTS=peak` compares the whole node with hash.

# The command would find other tests' servers.
# bats file_tags=alone

load faults

@test "memory: a rank that makes no get lets go of each old generation" {
    PMIX_MCA_gds=shmstore job launch --nodes 2 -- rank exchange=64 \
        overwrite=1000000 generation overwrite=2000000 generation
    lines_like 2 "live generation [0-9]+ has [0-9]+ bytes"
}

@test "memory: and of a segment that its server has given up" {
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_max_size=1M job launch --nodes 2 -- \
        rank exchange=64 overwrite=100000 generation overwrite=1100000 generation exchange=64
    lines_like 1 "live generation .*"
    lines_like 1 "no generation"
    lines_like 4 "ranks read: segment hash"
}

@test "memory: a fence that overwrites all values makes one generation, without the old ones" {
    local size steps=() number=0 generation bytes
    for size in 1000000 1000001 1000100 999000 1001000; do
        steps+=("overwrite=$size" reread generation)
    done
    PMIX_MCA_gds=shmstore job launch --nodes 2 --ranks 4 -- rank exchange=64 "${steps[@]}"
    lines_like 5 "live generation .*"
    while read -r _ _ generation _ bytes _; do
        ((bytes > 3996000 && bytes < 4200000))
        ((number == 0 || generation == number + 1))
        number=$generation
    done < <(grep ^live <<<"$output")
}

@test "memory: an app's number has no bearing on the segment's size" {
    check() {
        job launch --nodes "$1" --ranks 3 --apps 3 --quirk large-apps -- rank apps exchange=64 generation \
            once="$BUILD/bin/shmstore dump job app host.app 2>&1 || true"
        ranks_read $((3 * $1)) segment
        on_hash || lines_like 1 "live generation [0-9]+ has [0-9]{1,5} bytes"
        on_hash || (($1 > 1)) || lines_like 1 'app 400000000 "?host.app"? = .*app 2.*'
    }
    both check 1
    both check 2
}
