#!/usr/bin/env bats
# The topologies of Open MPI and of libpmix in a real MPI program.
# shellcheck disable=SC2154 # `run` sets $output and $stderr

# bats file_tags=sweep,alone

load ../setups/setups
load topology

PROGRAM="$BUILD/tests/topology/topology-job"

setup() {
    require_mpi
    export PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_trace=1
    launch "$BUILD/tests/host/launch" --ranks 1 -- "$BUILD/tests/topology/topology-rank"
    [[ "$stderr" != *"has a GPU"* ]] || skip "ranks discover the hardware on a machine with a GPU"
}

teardown() {
    [ -z "${SHARE:-}" ] || stop_cluster
}

# A host that shares no topology. It passes on the program's lines as its own errors.
simulated_job() {
    run -0 "$BUILD/bin/get-latency" --ranks 2 --local-ranks 2 --stores shmstore \
        --register-as maps -- "$@"
}

mpirun_job() {
    PMIX_MCA_gds=$1 OMPI_MCA_btl_tcp_if_include=lo launch bounded mpirun -n 2 "$PROGRAM"
}

@test "launchers: Open MPI takes the server's topology if the host shares none" {
    simulated_job "$PROGRAM"
    expect_topologies 2 shmstore mpi
    expect_topologies 2 shmstore libpmix
    PMIX_MCA_gds_shmstore_topology=0 simulated_job "$PROGRAM"
    expect_topologies 2 self mpi
    expect_topologies 2 self libpmix
}

@test "launchers: Open MPI 4 still reads the topology file of its own parameter" {
    (($(open_mpi_major) == 4)) || skip "only Open MPI 4 has a parameter for a topology file"
    local file="$BATS_TEST_TMPDIR/file.xml"
    launch "$BUILD/tests/host/launch" --ranks 1 -- \
        env HWLOC_SYNTHETIC="core:7 pu:1" "$BUILD/tests/topology/topology-rank" save="$file"
    simulated_job env OMPI_MCA_hwloc_base_topo_file="$file" "$PROGRAM"
    expect_reports 2 '^mpi from=other same=no cpus=0-6 '
}

@test "launchers: Open MPI 4's mpirun shares no topology, so its ranks get the server's" {
    (($(open_mpi_major) == 4)) || skip "only Open MPI 4's mpirun shares no topology"
    mpirun_job hash
    expect_topologies 4 self '(mpi|libpmix)'
    mpirun_job shmstore
    expect_topologies 4 shmstore '(mpi|libpmix)'
}

@test "launchers: PRRTE shares its topology, and the ranks have that as they do with hash" {
    (($(open_mpi_major) > 4)) || skip "PRRTE is not installed"
    mpirun_job hash
    local with_hash="$output"
    mpirun_job shmstore
    expect_lines 2 'gets were direct' "$stderr"
    expect_reports 4 '^(mpi|libpmix) from=other '
    diff <(sort <<<"$with_hash") <(sort <<<"$output")
}

@test "launchers: under srun libpmix has slurmstepd's topology, and Open MPI keeps Slurm's" {
    require_cluster
    BATS_TEST_DIRNAME="$RIG" fill_share
    install "$PROGRAM" "$SHARE/bin"
    start_cluster
    start_slurm "PMIX_MCA_gds=shmstore,hash;$PLUGIN_PATH"
    local job=(srun --quiet --mpi=pmix --nodes=3 --ntasks-per-node=2 topology-job)

    launch as_alice "${job[@]}"
    expect_silence
    expect_topologies 6 shmstore libpmix
    # Slurm gives Open MPI a topology of its own if it was built with hwloc.
    local with_topology
    with_topology="$(grep '^mpi from=other' <<<"$output" | sort)"

    launch as_alice PMIX_MCA_gds_shmstore_topology=0 "${job[@]}"
    expect_topologies 6 self libpmix
    [ "$(grep '^mpi from=other' <<<"$output" | sort)" = "$with_topology" ]
    expect_reports 6 '^mpi from=(other|self) '
}
