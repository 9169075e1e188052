#!/usr/bin/env bats
# Placement where node 2 has no memory and node 3 no CPU.

# The guests' image is made anew for each file.
# bats file_tags=sweep,alone

load ../common
load guest

setup() {
    require_guest cpu+memory cpu+memory cpu memory
    [ "$(in_guest cat /sys/devices/system/node/has_{cpu,memory} | xargs)" = "0-2 0-1,3" ]
}

@test "uneven nodes: a rank on the node without memory reads from a nearest node" {
    run_ranks 3 --map-by core --bind-to core
    expect 'bound_to([0, 1, 2]) and (map(select(.node < 2)) | all_pages_local)'
    expect 'map(select(.node == 2)) | all(nodes_with_pages | . == [1] or . == [3])'
}

@test "uneven nodes: interleaving leaves out the node without memory" {
    PMIX_MCA_gds_shmstore_numa=interleave run_ranks 3 --map-by core --bind-to core
    expect 'last_round | all(interleaved_over([0, 1, 3]))'
}
