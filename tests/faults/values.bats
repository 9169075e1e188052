#!/usr/bin/env bats
# Cases in which other shared stores have given wrong, stale or missing values.

load faults

@test "values: ranks put the same keys in different orders" {
    both served 6 launch --nodes 3 -- rank orders=64
}

@test "values: an overwrite after a group is constructed" {
    both served 4 launch --nodes 2 -- rank exchange=64 group=64 exchange=64
}

@test "values: a get before and after the remote commit" {
    check() {
        served 4 launch --nodes 2 --modex-log "asked.$PMIX_MCA_gds" -- rank direct=64 exchange=64
        grep "node0 job 3" "asked.$PMIX_MCA_gds"
    }
    both check
}

@test "values: node, app and session keys" {
    both served 4 launch --nodes 2 -- rank realms exchange=64 realms
}

@test "values: the gets that these tests check are direct" {
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_base_verbose=1 job launch --nodes 2 -- \
        rank exchange=64 exchange=500000
    [ "$(grep -cE '^shmstore: job:.: (1[6-9]|[2-9][0-9]) gets were direct' <<<"$stderr")" = 4 ]
}

@test "values: fence data that is cut short at any byte gives the status that it does under hash" {
    check() {
        PMIX_MCA_gds_shmstore_verbose=1 job spoilt_fence rank fences=200
        echo "$output" >"statuses.$PMIX_MCA_gds"
        on_hash || [[ $stderr =~ [1-9][0-9]*\ gets\ were\ direct ]]
    }
    both check
    diff statuses.hash statuses.shmstore
    grep -xE '(PMIX_)?SUCCESS' statuses.hash
}

@test "values: a server with another packing than the usual one stores a fence all the same" {
    PMIX_MCA_bfrops_base_default_type=2 both served 4 launch --nodes 2 -- \
        rank exchange=64 orders=64
}
