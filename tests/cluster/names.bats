#!/usr/bin/env bats
# However a launcher names its nodes, each server registers the job directly.

# Slurm's own races show more often on a busy machine.
# bats file_tags=alone

# shellcheck disable=SC2154 # `run` sets $stderr
load ../common
load cluster

setup() {
    require_cluster
    fill_share
    start_cluster
    select_in_parameter_file
    printf 'gds_shmstore_%s\n' "verbose = 1" "log = $SHARED/log/jobs" \
        >>"$SHARE/settings/pmix-mca-params.conf"
}

teardown() {
    stop_cluster
}

# rename_hosts FORMAT: for each node's number.
rename_hosts() {
    local number
    for number in 1 2 3; do
        # shellcheck disable=SC2059
        inside rsh "node$number" hostname "$(printf "$1" "$number")"
    done
}

# expect_direct_on COUNT: so many nodes had ranks.
expect_direct_on() {
    await jq -es "length == $1" "$SHARE/log/jobs"
    jq -es 'all(.registration == "direct")' "$SHARE/log/jobs"
}

ask_slurm() {
    select_store "$1"
    as_alice srun --quiet --mpi=pmix --nodes=3 --ntasks=5 --exclusive --distribution=cyclic \
        "${ALL_KEYS[@]}"
}

ask_mpirun() {
    select_store "$1"
    inside "${SSH[@]}" "${SETTINGS[@]}" mpirun --host "$HOSTS" --map-by node -n 5 "${ALL_KEYS[@]}"
}

is_served_by_mpirun() {
    local options=() alias
    for alias in 10.77.0.1=node1 node2-ib=node2 node1.cluster.test=node1 \
        node2.cluster.test=node2 node3.cluster.test=node3; do
        ALL_KEYS[-1]+=",${alias%=*}"
        options+=(--alias "$alias")
    done
    # Open MPI 4 does not tell a server what the maps call its node.
    [ "$(open_mpi_major)" != 4 ] || options+=(--hash-mixes-nodes)
    collect_keys "$SHARE" 5 ask_mpirun
    expect_direct_on 4
    compare_keys "${options[@]}" "ompi$(open_mpi_major)"
}

# bats test_tags=sweep
@test "names: Slurm's NodeName is not the host's name" {
    require_slurm
    rename_hosts host%d
    start_slurm
    collect_keys "$SHARE" 5 ask_slurm
    expect_reports 2 ' [14]/5 host=host2 '
    expect_direct_on 3
    compare_keys --hash-mixes-nodes slurm
    launch as_alice srun --quiet --mpi=pmix --nodes=3 --ntasks-per-node=2 job
    expect_reports 6 'segment=yes$'
}

@test "names: mpirun's node has no ranks, and the others have aliases" {
    launch inside "${SSH[@]}" mpirun --host node1-ib:2,node2-ib:2,node3-ib:2 --map-by node -n 6 job
    expect_direct_gets 6
    expect_direct_on 3
    # mpirun logs no job, and only its own messages reach the user.
    expect_lines 1 '^shmstore: job .* is registered directly$' "$stderr"
}

# bats test_tags=sweep
@test "names: the host list has an address and an alias" {
    HOSTS=head:2,10.77.0.1:2,node2-ib:2,node3:2 is_served_by_mpirun
}

# bats test_tags=sweep
@test "names: the hosts' names have a domain" {
    rename_hosts node%d.cluster.test
    HOSTS="head:2$(printf ',node%d.cluster.test:2' 1 2 3)" is_served_by_mpirun
}

# bats test_tags=sweep
@test "names: the launcher is told to keep the domain" {
    SETTINGS=({OMPI_MCA_orte,PRTE_MCA_prte}_keep_fqdn_hostnames=1)
    rename_hosts node%d.cluster.test
    HOSTS="head:2$(printf ',node%d.cluster.test:2' 1 2 3)" is_served_by_mpirun
}
