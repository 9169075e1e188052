#!/usr/bin/env bats
# Placement on four NUMA nodes.
# shellcheck disable=SC2034 # guest.bash reads WRAPPER

# The guests' image is made anew for each file.
# bats file_tags=sweep,alone

load ../common
load guest

setup() {
    require_guest cpu+memory cpu+memory cpu+memory cpu+memory
}

# confine CPUS NODES: makes the next job, server included, run in a cpuset.
confine() {
    local group="/sys/fs/cgroup/test$BATS_TEST_NUMBER"
    in_guest sh -ec "echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control; mkdir $group
        echo $1 >$group/cpuset.cpus; echo $2 >$group/cpuset.mems"
    WRAPPER=(sh -ec "echo \$\$ >$group/cgroup.procs; exec \"\$@\"" sh)
}

@test "4 nodes: by default every page is on its reader's node, also after the segment grew" {
    run_bound_ranks 4
    expect 'bound_to([0, 1, 2, 3]) and all_pages_local and replicas == 4 and outgrown'
}

@test "4 nodes: with numa=none the same check fails" {
    PMIX_MCA_gds_shmstore_numa=none run_bound_ranks 4
    expect 'bound_to([0, 1, 2, 3]) and (all_pages_local | not) and replicas == 1'
}

@test "4 nodes: numa=interleave spreads one replica over all" {
    PMIX_MCA_gds_shmstore_numa=interleave run_bound_ranks 4
    expect 'replicas == 1 and (last_round | all(interleaved_over([0, 1, 2, 3])))'
}

@test "4 nodes: in a cpuset of two nodes, each has its replica" {
    confine 2-3 2-3
    run_bound_ranks 2
    expect 'bound_to([2, 3]) and all_pages_local and replicas == 2'
}

@test "4 nodes: interleaving stays inside the cpuset" {
    confine 1,3 1,3
    PMIX_MCA_gds_shmstore_numa=interleave run_bound_ranks 2
    expect 'last_round | all(interleaved_over([1, 3]))'
}

@test "4 nodes: a rank whose node's memory the cpuset denies reads from the nearest allowed node" {
    confine 0-2 1-2
    # mpirun's own binding warns that it cannot bind the memory too.
    # shellcheck disable=SC2016
    run_ranks 3 --bind-to none sh -c 'exec taskset -c "$PMIX_RANK" "$0"'
    expect 'bound_to([0, 1, 2]) and (map(select(.node > 0)) | all_pages_local)'
    expect 'map(select(.node == 0)) | all(nodes_with_pages == [1])'
}
