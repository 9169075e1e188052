#!/usr/bin/env bats
# srun --mpi=pmix on three nodes. The PMIx server is slurmstepd, as root; the ranks are alice's.

# Slurm's own races show more often on a busy machine.
# bats file_tags=alone

load ../common
load cluster

setup() {
    require_cluster
    require_slurm
    fill_share
    start_cluster
}

teardown() {
    stop_cluster
}

# The site's one line, which reaches slurmstepd and the ranks.
start_slurm_with_shmstore() {
    start_slurm "PMIX_MCA_gds=shmstore,hash;$PLUGIN_PATH"
}

SRUN=(srun --quiet --mpi=pmix --nodes=3 --ntasks-per-node=2)

expect_six_of_alices_ranks() {
    expect_on_each_node 2 && expect_reports 6 ' [0-5]/6 .* uid=4242 '
}

@test "slurm: a plain job is silent, and every rank reads from a segment" {
    start_slurm_with_shmstore
    launch as_alice "${SRUN[@]}" job
    expect_six_of_alices_ranks
    expect_on_shmstore 6

    launch as_alice "${SRUN[@]}" count-gets job
    expect_direct_gets 6
}

@test "slurm: PMIX_MCA_gds=shmstore works without hash beside it" {
    echo "PMIxEnv=PMIX_MCA_gds=shmstore;$PLUGIN_PATH" >"$SHARE/etc/mpi.conf"
    start_slurm
    launch as_alice "${SRUN[@]}" job
    expect_on_shmstore 6
}

@test "slurm: a job leaves a line in the log on each node, although it is never deregistered" {
    echo "PMIxEnv=PMIX_MCA_gds_shmstore_enable=1;PMIX_MCA_gds_shmstore_log=$SHARED/log/jobs;$PLUGIN_PATH" \
        >"$SHARE/etc/mpi.conf"
    start_slurm
    launch as_alice "${SRUN[@]}" job
    expect_on_shmstore 6
    await jq -es 'length == 3' "$SHARE/log/jobs"
    jq -es 'sort_by(.host) | map([.host, .uid, .ranks, .local_ranks, .attached]) ==
        [("node1", "node2", "node3") | [., 4242, 6, 2, 2]]' "$SHARE/log/jobs"
    "$BUILD/bin/shmstore" report --json "$SHARE/log/jobs" | jq -e '.served_ranks == 6'
}

# bats test_tags=sweep
@test "slurm: a heterogeneous job" {
    start_slurm_with_shmstore
    launch as_alice srun --quiet --mpi=pmix --nodes=1 --ntasks=1 count-gets job : \
        --nodes=2 --ntasks=4 count-gets job
    expect_reports 5 ' [0-4]/5 .* uid=4242 '
    expect_direct_gets 5
}

@test "slurm: each collecting fence brings the overwritten values into the segment" {
    start_slurm_with_shmstore
    # On any store, Slurm 22.05 can lose a fence that comes while it is still starting the step.
    launch as_alice "${SRUN[@]}" sh -c 'sleep 1 && exec count-gets overwrite'
    expect_six_of_alices_ranks
    expect_fences_in_segments 6
}

@test "slurm: direct modex" {
    start_slurm_with_shmstore
    launch as_alice "${DIRECT_MODEX[@]}" "${SRUN[@]}" count-gets job
    expect_six_of_alices_ranks
    expect_direct_gets 6
}

# bats test_tags=sweep
@test "slurm: an OpenSHMEM program" {
    install "$BUILD/tests/cluster/shmem-job" "$SHARE/bin"
    start_slurm_with_shmstore
    # With its memory hooks, Debian 12's OpenSHMEM crashes at exit on any store.
    launch as_alice OMPI_MCA_memory=^patcher "${SRUN[@]}" count-gets shmem-job
    expect_six_of_alices_ranks
    expect_direct_gets 6
}

@test "slurm: one job switches shmstore off" {
    start_slurm_with_shmstore
    launch as_alice "${SRUN[@]}" env PMIX_MCA_gds=hash job
    expect_six_of_alices_ranks
    expect_unattached 6 3
}

# bats test_tags=sweep
@test "slurm: when only the user's environment names shmstore, the job runs on hash" {
    start_slurm
    for gds in shmstore shmstore,hash; do
        launch as_alice PMIX_MCA_gds="$gds" "$PLUGIN_PATH" "${SRUN[@]}" job
        expect_six_of_alices_ranks
        expect_reports 6 'segment=no$'
        expect_messages 1 '.* no rank has a segment: the server does not run shmstore; .*PMIxEnv'
    done
}

# bats test_tags=sweep
@test "slurm: pmix-mca-params.conf reaches the server and the ranks" {
    select_in_parameter_file
    start_slurm
    launch as_alice "${SRUN[@]}" job
    expect_on_shmstore 6
}

ask_for_all_keys() {
    select_store "$1"
    # Exclusive, or the end of the first job could change where the second one's ranks go.
    as_alice srun --quiet --mpi=pmix --nodes=3 --ntasks=5 --exclusive --distribution=cyclic \
        "${ALL_KEYS[@]}"
}

# bats test_tags=sweep
@test "slurm: every key of the job, its nodes, app, session and ranks is as under hash" {
    select_in_parameter_file
    start_slurm
    collect_keys "$SHARE" 5 ask_for_all_keys
    expect_reports 2 ' [14]/5 host=node2 '
    compare_keys slurm
}

@test "slurm: ranks in rootless containers read from the root server's segment" {
    start_slurm_with_shmstore
    as_alice "${CONTAINER[@]}" true || skip "user namespaces are not allowed"
    launch as_alice "${NO_SHARED_MEMORY[@]}" "${SRUN[@]}" "${CONTAINER[@]}" count-gets job
    expect_six_of_alices_ranks
    expect_direct_gets 6
}

@test "slurm: shmstore check passes where the site has set it up" {
    start_slurm_with_shmstore
    launch as_alice "${SRUN[@]}" shmstore check
    expect_silence
}

@test "slurm: shmstore check names the cure when the server lacks the user's setting" {
    start_slurm
    run -1 as_alice shmstore run -- "${SRUN[@]}" shmstore check
    [[ "$output" == *slurmstepd*"shmstore enable"*mpi.conf* ]]
}
