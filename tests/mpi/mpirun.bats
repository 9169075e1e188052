#!/usr/bin/env bats
# An unmodified MPI program under mpirun, on one node.

load ../common
load jobs
load keys

setup() {
    require_mpi
    export PMIX_MCA_gds=shmstore
}

require_containers() {
    "${CONTAINER[@]}" true || skip "user namespaces are not allowed"
    export "${NO_SHARED_MEMORY[@]}"
}

@test "mpirun: MPI_Alltoall runs with PMIX_MCA_gds=shmstore as the only setting" {
    launch bounded mpirun -n 4 "$JOB"
    expect_on_shmstore 4
}

@test "mpirun: MPI_Alltoall runs with shmstore,hash" {
    PMIX_MCA_gds=shmstore,hash launch bounded mpirun -n 4 "$JOB"
    expect_on_shmstore 4
}

@test "mpirun: a job of one rank" {
    launch bounded mpirun -n 1 "$JOB"
    expect_on_shmstore 1
}

@test "mpirun: Open MPI's own gets are direct on every rank" {
    launch bounded mpirun -n 4 "$COUNT_GETS" "$JOB"
    expect_direct_gets 4
}

@test "mpirun: with the direct get off, ranks keep their segment and no get is direct" {
    PMIX_MCA_gds_shmstore_direct_get=0 launch bounded mpirun -n 4 "$COUNT_GETS" "$JOB"
    expect_reports 4 'segment=yes$'
    # shellcheck disable=SC2154
    expect_lines 4 '^shmstore: .*: 0 gets were direct' "$stderr"
}

@test "mpirun: MPI_Comm_spawn" {
    for PMIX_MCA_gds in shmstore shmstore,hash; do
        launch bounded mpirun -n 2 "$JOB" spawn
        expect_on_shmstore 5
        expect_reports 3 '^child\.0 [0-2]/3 '
    done
}

@test "mpirun: MPI_Comm_spawn_multiple" {
    allow_several_apps
    for PMIX_MCA_gds in shmstore shmstore,hash; do
        launch bounded mpirun -n 2 "$JOB" spawn-multiple
        expect_on_shmstore 5
        expect_reports 1 '^child\.0 0/3 '
        expect_reports 2 '^child\.1 [12]/3 '
    done
}

@test "mpirun: direct modex" {
    for PMIX_MCA_gds in shmstore shmstore,hash; do
        launch bounded env "${DIRECT_MODEX[@]}" mpirun -n 4 "$JOB"
        expect_on_shmstore 4
    done
}

@test "mpirun: two apps in one job" {
    allow_several_apps
    launch bounded mpirun -n 1 "$JOB" : -n 2 "$JOB"
    expect_on_shmstore 3
    expect_reports 2 '^app\.1 [12]/3 '
}

two_apps_ask_for_all_keys() {
    local rank=("$COUNT_GETS" "$BUILD/tests/mpi/all-keys" "$BATS_TEST_TMPDIR/answers"
        "$(hostname -s),nowhere")
    PMIX_MCA_gds=$1 bounded mpirun -n 1 "${rank[@]}" : -n 2 "${rank[@]}"
}

@test "mpirun: every key of the job, its node, apps, session and ranks is as under hash" {
    allow_several_apps
    collect_keys "$BATS_TEST_TMPDIR" 3 two_apps_ask_for_all_keys
    compare_keys "ompi$(open_mpi_major)"

    # One value that differs is enough.
    sed -i '0,/\tpmix.lrank\t.*/s//&0/' "$BATS_TEST_TMPDIR/shmstore/2"
    run -1 "$SOURCE/tests/mpi/compare-keys" "ompi$(open_mpi_major)" \
        "$BATS_TEST_TMPDIR"/{hash,shmstore}
    [[ "${lines[-1]}" == *" 2 faults" ]]
}

@test "mpirun: installed but not named, the plugin changes nothing" {
    unset PMIX_MCA_gds
    launch bounded mpirun -n 4 "$JOB"
    expect_on_hash 4

    # shellcheck disable=SC2016
    local settings='env | grep -iE "^PMIX_.*(gds|shmstore)" | grep -v component_path | sort'
    launch bounded mpirun -n 1 sh -c "$settings"
    local with_plugin="$output"
    launch bounded env -u PMIX_MCA_mca_base_component_path mpirun -n 1 sh -c "$settings"
    [[ "$output" == *PMIX_GDS_MODULE=* ]]
    [ "$output" = "$with_plugin" ]
}

@test "mpirun: ranks that name hash leave a shmstore server alone" {
    launch bounded mpirun -n 4 env PMIX_MCA_gds=hash "$JOB"
    expect_unattached 4 1
}

@test "mpirun: ranks in rootless containers read from the segment" {
    require_containers
    launch bounded mpirun -n 2 "${CONTAINER[@]}" "$COUNT_GETS" "$JOB"
    expect_direct_gets 2
}

@test "mpirun: under shmstore run, containers need not share /dev/shm or /run" {
    require_containers
    unset PMIX_MCA_gds PMIX_MCA_mca_base_component_path
    # shellcheck disable=SC2016
    launch bounded "$BUILD/bin/shmstore" run -- mpirun -n 2 "${CONTAINER[@]}" \
        sh -c 'mount -t tmpfs none /dev/shm && mount -t tmpfs none /run && exec "$JOB"'
    expect_on_shmstore 2
}

@test "mpirun: ranks in an image without the plugin run on hash" {
    require_containers
    # shellcheck disable=SC2016
    launch bounded mpirun -n 2 "${CONTAINER[@]}" \
        sh -c 'mount -t tmpfs none "${PLUGIN%/*}" && exec "$JOB"'
    expect_unattached 2 1
}
