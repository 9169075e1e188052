#!/usr/bin/env bats
# Placement on two NUMA nodes. Every job also checks, after each of its fences, that each rank's
# own replica already holds all values (rank.c).
# shellcheck disable=SC2034 # guest.bash reads WRAPPER

# The guests' image is made anew for each file.
# bats file_tags=alone

load ../common
load guest

setup() {
    require_guest cpu+memory cpu+memory
}

# Makes the next job record its calls of one system call.
trace() {
    WRAPPER=(strace -f --seccomp-bpf -qq -e "trace=$1" -e signal=none -o /run/exchange/trace)
}

expect_replicas() {
    expect 'bound_to([0, 1]) and all_pages_local and replicas == 2 and outgrown'
}

@test "2 nodes: by default every page is on its reader's node, also after the segment grew" {
    run_bound_ranks 4
    expect_replicas
}

@test "2 nodes: what a large fence adds to a draft is placed like its start" {
    run -0 in_guest taskset -c 0 "$BUILD/tests/numa/large-batch" 1
    expect 'length == 2 and all_pages_local'
    run -0 in_guest taskset -c 0 "$BUILD/tests/numa/large-batch" interleaved
    expect 'length == 2 and all(interleaved_over([0, 1]))'
}

# bats test_tags=sweep
@test "2 nodes: with numa=none the same check fails" {
    PMIX_MCA_gds_shmstore_numa=none run_bound_ranks 4
    expect 'bound_to([0, 1]) and (all_pages_local | not) and replicas == 1'
}

# bats test_tags=sweep
@test "2 nodes: numa=replicate does not heed the budget" {
    PMIX_MCA_gds_shmstore_numa=replicate PMIX_MCA_gds_shmstore_replica_budget=1K run_bound_ranks 2
    expect_replicas
}

# bats test_tags=sweep
@test "2 nodes: numa=interleave spreads one replica over both" {
    PMIX_MCA_gds_shmstore_numa=interleave run_bound_ranks 2
    expect 'replicas == 1 and (last_round | all(interleaved_over([0, 1])))'
}

# bats test_tags=sweep
@test "2 nodes: auto replicates within replica_budget, and interleaves once the data exceeds it" {
    PMIX_MCA_gds_shmstore_replica_budget=3M run_bound_ranks 2
    expect 'map(select(.round == 0)) | all_pages_local and replicas == 2'
    expect 'replicas == 1 and (last_round | all(interleaved_over([0, 1])))'
}

# bats test_tags=sweep
@test "2 nodes: pages that io_uring allocates are on the right node" {
    trace io_uring_enter
    PMIX_MCA_gds_shmstore_io_uring=on run_bound_ranks 2
    expect_replicas
    grep -qE 'io_uring_enter.* = [1-9]' "$EXCHANGE/trace"
}

# bats test_tags=sweep
@test "2 nodes: with io_uring=off no ring is set up, and placement is the same" {
    trace io_uring_setup
    PMIX_MCA_gds_shmstore_io_uring=off run_bound_ranks 2
    expect_replicas
    run -1 grep io_uring_setup "$EXCHANGE/trace"
}

# bats test_tags=sweep
@test "2 nodes: where the kernel refuses io_uring, plain calls place the pages" {
    in_guest sysctl kernel.io_uring_disabled=2 || skip "the guest's kernel is older than 6.6"
    trace io_uring_setup
    PMIX_MCA_gds_shmstore_io_uring=on run_bound_ranks 2
    in_guest sysctl kernel.io_uring_disabled=0
    expect_replicas
    grep -q 'io_uring_setup.* EPERM' "$EXCHANGE/trace"
}

# bats test_tags=sweep
@test "2 nodes: unbound ranks each read a replica that is whole on one node" {
    run_ranks 4 --bind-to none
    expect 'all(.cpus == 2 and (nodes_with_pages | length) == 1) and replicas <= 2'
}

# bats test_tags=sweep
@test "2 nodes: where mbind is forbidden, all ranks share one replica" {
    trace mbind
    WRAPPER+=("$BUILD/tests/numa/forbid-mbind")
    run_bound_ranks 2
    expect 'bound_to([0, 1]) and replicas == 1'
    grep -q 'mbind.* EPERM' "$EXCHANGE/trace"
}

# bats test_tags=sweep
@test "2 nodes: by default there is one replica where the memory cgroup has little room" {
    # shellcheck disable=SC2016 # the guest's shell expands these
    WRAPPER=(sh -ec 'cd /sys/fs/cgroup; echo +memory >cgroup.subtree_control; mkdir -p parent/job
        echo $$ >parent/job/cgroup.procs; cd /run/tmp; exec "$@"' -)
    run_bound_ranks 4
    expect_replicas

    # shellcheck disable=SC2016
    in_guest sh -c 'cd /sys/fs/cgroup/parent; echo $(($(cat memory.peak) + 16000000)) >memory.max'
    run_bound_ranks 4
    expect 'last_round | replicas == 1 and all(interleaved_over([0, 1]))'
}
