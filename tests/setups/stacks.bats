#!/usr/bin/env bats
# One prefix, built for the system's PMIx alone, serves MPI programs that bring other releases.

load setups

RELEASES=(3.2.3 3.2 5.0.2 5.0.6 5.0.8 6.0 6.1)
MPIRUN=(mpirun -n 2)

setup() {
    require_stacks
    start_site
    [ "$(echo "$SHARE"/lib/shmstore/pmix-*.so)" = "$SHARE/lib/shmstore/pmix-$PMIX_RELEASE.so" ]
}

teardown() {
    stop_cluster
}

enable_stacks() {
    local release
    inside shmstore enable
    for release in "${RELEASES[@]}"; do
        inside shmstore enable --pmix "/opt/pmix-$release"
    done
}

# each_stack_gets_directly RANKS LAUNCHER...
each_stack_gets_directly() {
    local release
    for release in "${RELEASES[@]}"; do
        echo "on PMIx $release"
        launch as_alice "${@:2}" "job-$release"
        expect_on_shmstore "$1"
        launch as_alice "${@:2}" env PMIX_MCA_gds_shmstore_verbose=1 "job-$release"
        expect_direct_gets "$1"
    done
}

# bats test_tags=sweep
@test "stacks: enable --pmix, under mpirun and on three nodes of Slurm" {
    start_slurm
    enable_stacks
    each_stack_gets_directly 2 "${MPIRUN[@]}"
    each_stack_gets_directly 3 srun --quiet --mpi=pmix --nodes=3
}

# bats test_tags=sweep
@test "stacks: enable --user" {
    as_alice shmstore enable --user
    each_stack_gets_directly 2 "${MPIRUN[@]}"
}

# bats test_tags=sweep
@test "stacks: shmstore run" {
    each_stack_gets_directly 2 shmstore run -- "${MPIRUN[@]}"
}

# bats test_tags=sweep
@test "stacks: parents and their spawned children get directly" {
    local release
    enable_stacks
    for release in "${RELEASES[@]}"; do
        echo "on PMIx $release"
        launch as_alice PMIX_MCA_gds_shmstore_verbose=1 "${MPIRUN[@]}" "job-$release" spawn
        expect_reports 3 '^child'
        expect_direct_gets 5
    done
}

# bats test_tags=sweep
@test "stacks: the loader and the rank side need only the glibc of Enterprise Linux 8" {
    local el8=/opt/el8/x86_64-conda-linux-gnu/sysroot/lib64 stack="$STACKS/opt/pmix-3.2"
    "$STACKS/opt/el8/bin/x86_64-conda-linux-gnu-gcc" -o "$SHARE/bin/job-el8" -I"$SOURCE" \
        -I"$stack/include" -D_GNU_SOURCE "$SOURCE"/tests/mpi/{job,report}.c "$stack/lib/libmpi.so" \
        -Wl,-rpath-link,"$stack/lib"
    inside shmstore enable
    inside shmstore enable --pmix /opt/pmix-3.2
    launch as_alice "${MPIRUN[@]}" count-gets env LD_DEBUG=libs LD_DEBUG_OUTPUT=/tmp/libraries \
        "$el8/ld-linux-x86-64.so.2" --library-path "$el8:/opt/pmix-3.2/lib" "$SHARED/bin/job-el8"
    expect_direct_gets 2

    run -0 inside sh -c 'grep -h "calling init" /tmp/libraries.*'
    expect_reports 2 "init: $el8/libc.so.6"
    expect_reports 2 'init: .*/rank.so'
    expect_reports 0 'init: (/usr)?/lib'
}
