#!/usr/bin/env bats
# A real mpirun that has few descriptors to spare.

# bats file_tags=sweep

load ../common
load ../mpi/jobs

@test "setups: mpirun with 15 live spawned jobs finishes under a descriptor limit, as under hash" {
    require_mpi
    [ "$(open_mpi_major)" -lt 6 ] || skip "Open MPI 6 fails the last spawn on any store"
    local job=(prlimit --nofile=160 mpirun -n 1 "$BUILD/tests/setups/many-jobs")
    PMIX_MCA_gds="hash" launch bounded "${job[@]}"
    expect_on_hash 27

    PMIX_MCA_gds=shmstore launch bounded "${job[@]}"
    expect_reports 27 'segment='
    expect_reports 1 '^parent .* segment=yes$'
}
