#!/usr/bin/env bats
# Each way to switch shmstore on, against each kind of libpmix that a rank or launcher may have.
# Every job must pass, and those whose launcher has a build must map a segment. The control runs the
# same jobs where shmstore is not switched on.

load setups

MPIRUN=(mpirun -n 2)
SRUN=(srun --quiet --mpi=pmix --nodes=2)
SSH=({OMPI_MCA_plm_rsh,PRTE_MCA_plm_ssh}_{agent="$SHARED/bin/rsh",no_tree_spawn=1})

teardown() {
    stop_cluster
}

# system_ranks STORE LAUNCHER...: Debian's libpmix, a copy under another soname, and libpmix.a.
system_ranks() {
    runs_on "$@" rank-shared
    expect_silence
    runs_on "$@" rank-renamed
    runs_on hash "${@:2}" rank-static
    expect_few_lines 2
}

# stack_ranks STORE LAUNCHER...: conda's shared libpmix, with hash as a plugin and built in.
stack_ranks() {
    local release
    for release in 5.0.2 5.0.8; do
        runs_on "$@" "job-$release"
        expect_silence
    done
}

# stack_launcher RELEASE STORE [NAME=VALUE...] [COMMAND...]: a stack's program under its own mpirun.
stack_launcher() {
    runs_on "${@:2}" "/opt/pmix-$1/bin/mpirun" -n 2 "job-$1"
}

@test "setups: control, with the system's ranks" {
    start_site
    system_ranks hash PMIX_MCA_gds=hash "${MPIRUN[@]}"
}

@test "setups: control, with the system's ranks under Slurm" {
    start_site
    start_slurm PMIX_MCA_gds=hash
    system_ranks hash "${SRUN[@]}"
}

# bats test_tags=sweep
@test "setups: control, with conda's ranks and launchers" {
    require_stacks
    start_site
    start_slurm PMIX_MCA_gds=hash
    stack_ranks hash PMIX_MCA_gds=hash "${MPIRUN[@]}"
    stack_ranks hash "${SRUN[@]}"
    runs_on hash "${SRUN[@]}" job-3.2
    for release in 3.2 5.0.2 5.0.8; do
        stack_launcher "$release" hash PMIX_MCA_gds=hash
    done
}

@test "setups: enable, with the system's ranks, on one node and over ssh" {
    start_site
    inside shmstore enable
    system_ranks shmstore "${MPIRUN[@]}"
    launch inside "${SSH[@]}" mpirun --host node1:2,node2:2,node3:2 --map-by node -n 3 job spawn
    expect_reports 1 '^app.* host=node3 '
    expect_on_shmstore 6

    runs_on hash PMIX_MCA_gds=hash "${MPIRUN[@]}" rank-shared
    expect_silence
    inside shmstore disable
    runs_on hash "${MPIRUN[@]}" rank-shared
    expect_silence
}

@test "setups: enable, with the system's ranks under Slurm" {
    start_site
    start_slurm
    inside shmstore enable
    system_ranks shmstore "${SRUN[@]}"
    launch as_alice "${SRUN[@]}" shmstore check
    runs_on hash PMIX_MCA_gds=hash "${SRUN[@]}" rank-shared
    expect_silence
}

# bats test_tags=sweep
@test "setups: enable, with conda's ranks and launchers, and no line is printed" {
    require_stacks
    start_site
    start_slurm
    add_stack_build
    inside shmstore enable
    inside shmstore enable --pmix /opt/pmix-5.0.2
    for release in 3.2 5.0.8; do
        run -0 inside shmstore enable --pmix "/opt/pmix-$release"
        [[ "$output" == *"Ranks on PMIx $release"*" are served, but a launcher on it is not"* ]]
    done

    stack_ranks shmstore "${MPIRUN[@]}"
    stack_ranks shmstore "${SRUN[@]}"
    for release in 3.2 5.0.8; do
        stack_launcher "$release" hash
        expect_silence
    done
    stack_launcher 5.0.2 shmstore
    expect_silence
}

@test "setups: enable, and a PMIx 3.2 that lacks the loader keeps ds21 under mpirun and Slurm" {
    require_stacks
    start_site
    start_slurm
    inside shmstore enable
    # shellcheck disable=SC2016 # the ranks' shells expand it
    local files='echo data files $(ls "$PMIX_DSTORE_21_BASE_PATH" | grep -c ^smdataseg)'
    for launcher in "${MPIRUN[*]}" "${SRUN[*]}"; do
        read -ra words <<<"$launcher"
        runs_on hash HIDDEN="job-3.2 && $files" "${words[@]}" hiding-script
        expect_reports 2 '^data files [1-9]'
        expect_silence
        runs_on shmstore HIDDEN="rank-shared && $files" "${words[@]}" hiding-script
        expect_reports 2 '^data files 0'
    done
}

@test "setups: enable, and a PMIx whose hash is a plugin outlives the builds" {
    require_stacks
    start_site
    inside shmstore enable --pmix /opt/pmix-5.0.2
    rm -r "$SHARE"/lib/{pmix,shmstore}
    stack_launcher 5.0.2 hash
    expect_silence
}

@test "setups: enable --user, with the system's ranks" {
    start_site
    as_alice shmstore enable --user
    system_ranks shmstore "${MPIRUN[@]}"
}

# bats test_tags=sweep
@test "setups: enable --user, with conda's ranks and launchers" {
    require_stacks
    start_site
    add_stack_build
    as_alice shmstore enable --user
    stack_ranks shmstore "${MPIRUN[@]}"
    for case in 3.2:hash 5.0.2:shmstore 5.0.8:hash; do
        stack_launcher "${case%:*}" "${case#*:}"
        expect_silence
    done
}

@test "setups: PMIX_MCA_gds=shmstore, with the system's ranks" {
    start_site
    system_ranks shmstore PMIX_MCA_gds=shmstore "$PLUGIN_PATH" "${MPIRUN[@]}"
}

# A PMIx 3 launcher is missing here, since it stops at any store in PMIX_MCA_gds that it lacks.
# bats test_tags=sweep
@test "setups: PMIX_MCA_gds=shmstore, with conda's ranks and launchers" {
    require_stacks
    start_site
    add_stack_build
    stack_ranks shmstore PMIX_MCA_gds=shmstore "$PLUGIN_PATH" "${MPIRUN[@]}"
    runs_on hash PMIX_MCA_gds=shmstore "$PLUGIN_PATH" "${MPIRUN[@]}" job-3.2
    stack_launcher 5.0.2 shmstore PMIX_MCA_gds=shmstore "$PLUGIN_PATH"
    expect_silence
    stack_launcher 5.0.8 hash PMIX_MCA_gds=shmstore "$PLUGIN_PATH"
    expect_messages 1 '.* no usable build for PMIx 5\.0\.8'
}

@test "setups: shmstore run, with the system's ranks" {
    start_site
    system_ranks shmstore shmstore run -- "${MPIRUN[@]}"
}

# bats test_tags=sweep
@test "setups: shmstore run, with conda's ranks and launchers" {
    require_stacks
    start_site
    add_stack_build
    stack_ranks shmstore shmstore run -- "${MPIRUN[@]}"
    stack_launcher 5.0.2 shmstore shmstore run --
    expect_silence
    stack_launcher 5.0.8 hash shmstore run --
    expect_silence
}

@test "setups: shmstore run, with PMIx 3 on its command line and hidden in a script" {
    require_stacks
    start_site
    stack_launcher 3.2 hash PMIX_MCA_gds=shmstore,hash shmstore run --
    expect_messages 1 '/opt/pmix-3.2/bin/mpirun has a PMIx that is too old for a server'
    stack_launcher 3.2 hash PMIX_MCA_gds_shmstore_quiet=1 shmstore run --
    expect_silence
    runs_on shmstore shmstore run -- "${MPIRUN[@]}" job-3.2
    expect_silence

    runs_on shmstore HIDDEN=job-3.2 shmstore run -- "${MPIRUN[@]}" hiding-script
    runs_on hash HIDDEN="/opt/pmix-3.2/bin/mpirun -n 2 job-3.2" shmstore run -- hiding-script
}

@test "setups: shmstore run serves another PMIx than the one that is enabled" {
    require_stacks
    start_site
    add_stack_build
    inside shmstore enable
    stack_launcher 5.0.2 hash
    stack_launcher 5.0.2 shmstore shmstore run --
}

@test "setups: what was built for glibc 2.28 and without liburing serves a job" {
    require_stacks
    local products=("$STACKS"/build/{bin/*,lib/*.so.1,lib/*/*.so})
    run -1 grep -E 'GLIBC_2\.(29|[3-9][0-9])|liburing' <(objdump -p "${products[@]}")
    start_site
    cp -r "$STACKS/build" "$SHARE/el8"
    launch inside LD_LIBRARY_PATH=/opt/el8/lib PMIX_MCA_gds_shmstore_io_uring=on \
        "$SHARED/el8/bin/shmstore" check --json
    jq -e '.libpmix.version == "5.0.2" and .job.direct_gets > 0 and
        (.io_uring | contains("built without"))' <<<"$output"
}

@test "setups: Slurm's PMIxEnv, with the system's ranks" {
    start_site
    start_slurm "PMIX_MCA_gds_shmstore_enable=1;$PLUGIN_PATH"
    system_ranks shmstore "${SRUN[@]}"
}

# bats test_tags=sweep
@test "setups: Slurm's PMIxEnv that names shmstore in gds, with conda's ranks" {
    require_stacks
    start_site
    start_slurm "PMIX_MCA_gds=shmstore,hash;$PLUGIN_PATH"
    runs_on shmstore "${SRUN[@]}" rank-shared
    runs_on hash "${SRUN[@]}" job-3.2
    stack_ranks shmstore "${SRUN[@]}"
}
