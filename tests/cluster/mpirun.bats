#!/usr/bin/env bats
# mpirun from the head across three nodes, whose daemons start without the caller's environment.

load ../common
load cluster

setup() {
    require_cluster
    fill_share
    start_cluster
}

teardown() {
    stop_cluster
}

MPIRUN=(mpirun --host "node1:2,node2:2,node3:2" --map-by node)

# on_nodes [NAME=VALUE...] COMMAND: with the launch agent that docs/deployment.md gives.
on_nodes() {
    inside "${SSH[@]}" OMPI_MCA_orte_launch_agent="$SHARED/bin/shmstore run -- orted" \
        PRTE_MCA_prte_launch_agent="$SHARED/bin/shmstore run -- prted" shmstore run -- env "$@"
}

@test "three nodes: MPI_Alltoall under mpirun" {
    launch on_nodes "${MPIRUN[@]}" -n 6 job
    expect_on_each_node 2
    expect_on_shmstore 6

    launch on_nodes "${MPIRUN[@]}" -n 6 count-gets job
    expect_direct_gets 6
}

@test "three nodes: each collecting fence brings the overwritten values into the segment" {
    for ranks in 3 6; do
        launch on_nodes "${MPIRUN[@]}" -n "$ranks" count-gets overwrite
        expect_on_each_node $((ranks / 3))
        expect_fences_in_segments "$ranks"
    done
}

@test "three nodes: direct modex" {
    launch on_nodes "${DIRECT_MODEX[@]}" "${MPIRUN[@]}" -n 6 count-gets job
    expect_on_each_node 2
    expect_direct_gets 6
}

@test "three nodes: many threads of each rank wait for a direct modex" {
    cp "$BUILD/tests/faults/rank" "$SHARE/bin/waiting-rank"
    launch on_nodes "${MPIRUN[@]}" -n 6 env MALLOC_PERTURB_=165 \
        GLIBC_TUNABLES=glibc.malloc.tcache_count=0 timeout 60 waiting-rank numbers in-threads store
    expect_reports 6 '^store shmstore$'
}

@test "three nodes: MPI_Comm_spawn" {
    launch on_nodes "${MPIRUN[@]}" -n 3 job spawn
    expect_reports 1 '^app\.0 2/3 host=node3 '
    expect_reports 3 '^child\.0 [0-2]/3 '
    expect_on_shmstore 6
}

# bats test_tags=sweep
@test "three nodes: MPI_Comm_spawn_multiple" {
    allow_several_apps
    launch on_nodes "${MPIRUN[@]}" -n 3 job spawn-multiple
    expect_reports 2 '^child\.1 [12]/3 '
    expect_on_shmstore 6
}

@test "three nodes: with pmix-mca-params.conf, mpirun needs no setting" {
    select_in_parameter_file
    launch inside "${SSH[@]}" "${MPIRUN[@]}" -n 3 job spawn
    expect_on_shmstore 6
}

ask_for_all_keys() {
    select_store "$1"
    inside "${SSH[@]}" mpirun --host "$HOSTS" --map-by node -n 5 "${ALL_KEYS[@]}"
}

# bats test_tags=sweep
@test "three nodes: every key is as under hash, with ranks on mpirun's node" {
    select_in_parameter_file
    HOSTS=head:2,node1:2,node2:2,node3:2 collect_keys "$SHARE" 5 ask_for_all_keys
    expect_reports 2 ' host=head '
    expect_on_each_node 1
    compare_keys "ompi$(open_mpi_major)"
}

# Open MPI 4 counts its own node in the ids that it registers, but not in the job's map.
@test "three nodes: every key is as under hash, or else true, without ranks on mpirun's node" {
    local options=()
    [ "$(open_mpi_major)" != 4 ] || options=(--hash-mixes-nodes)
    select_in_parameter_file
    HOSTS=node1:2,node2:2,node3:2 collect_keys "$SHARE" 5 ask_for_all_keys
    expect_reports 2 ' host=node1 '
    expect_reports 2 ' host=node2 '
    expect_reports 1 ' host=node3 '
    compare_keys "${options[@]}" "ompi$(open_mpi_major)"
}

@test "three nodes: where only mpirun's node runs shmstore, the other nodes' ranks run on hash" {
    [ "$(open_mpi_major)" -lt 6 ] || skip "Open MPI 6 passes the settings on to its daemons"
    launch inside "${SSH[@]}" shmstore run -- "${MPIRUN[@]}" -n 3 job
    expect_on_hash 3
}
