#!/usr/bin/env bats
# The topology that ranks get from their server, where node 2 has no memory and node 3 no CPU.
# shellcheck disable=SC2016 # the guest's shell expands

# The guests' image is made anew for each file.
# bats file_tags=sweep,alone

load ../common
load guest
load ../topology/topology

# The cpusets are named CPUS_NODES.
setup() {
    ! pkg-config --atleast-version=2.12 hwloc || skip "with this hwloc, ranks on one package discover"
    require_guest cpu+memory cpu+memory cpu memory
    in_guest sh -ec 'cd /sys/fs/cgroup; echo +cpuset >cgroup.subtree_control
        for set in 0_0 1_0 1_1,3 2_3 0-2_1 0-1_0-1; do
            mkdir -p $set; echo ${set%_*} >$set/cpuset.cpus; echo ${set#*_} >$set/cpuset.mems
        done'
}

# job SERVER RANK...: each is the name of a cpuset, or "." for the whole machine.
job() {
    local enter='echo $$ >/sys/fs/cgroup/$0/cgroup.procs && exec "$@"'
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_trace=1 launch in_guest sh -c "$enter" "$1" \
        "$BUILD/tests/host/launch" --deadline 200 --ranks $(($# - 1)) -- \
        sh -c 'enter=$0 rank=$1; shift $((PMIX_RANK + 1)); exec sh -c "$enter" "$1" "$rank"' \
        "$enter" "$BUILD/tests/topology/topology-rank" "${@:2}"
}

@test "topology on 4 nodes: ranks in any cpuset get what they would discover" {
    job . . 0_0 1_0 1_1,3 2_3 0-2_1
    expect_topologies 6 shmstore
    for sets in "0-2 nodes=0-1,3" "0 nodes=0" "1 nodes=0" "1 nodes=1,3" "2 nodes=3" "0-2 nodes=1"; do
        expect_reports 1 " cpus=$sets\$"
    done
}

@test "topology on 4 nodes: a server in a cpuset serves the ranks within it, and no others" {
    job 0-1_0-1 0-1_0-1 1_0 1_1,3 0-2_1
    expect_topologies 1 shmstore libpmix "cpus=0-1 nodes=0-1$"
    expect_topologies 1 shmstore libpmix "cpus=1 nodes=0$"
    expect_discoveries 2 "not a part of the server's"
}

@test "topology on 4 nodes: another user gets what it would discover" {
    in_guest sh -c 'cp -r "$0/lib" "$0/tests/topology/topology-rank" /run/tmp; chmod 1777 /run/tmp' \
        "$BUILD"
    PMIX_MCA_gds=shmstore PMIX_MCA_mca_base_component_path=/run/tmp/lib/pmix launch in_guest \
        "$BUILD/tests/host/launch" --ranks 1 --uid 1234 -- /run/tmp/topology-rank
    expect_topologies 1 shmstore
}

@test "topology on 4 nodes: a rank discovers once a CPU has gone offline" {
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_trace=1 launch in_guest \
        "$BUILD/tests/host/launch" --ranks 1 -- sh -ec 'cpu=/sys/devices/system/cpu/cpu2/online
            "$0"; echo 0 >$cpu; "$0"; echo 1 >$cpu' "$BUILD/tests/topology/topology-rank"
    expect_topologies 1 shmstore
    expect_discoveries 1 devices
}
