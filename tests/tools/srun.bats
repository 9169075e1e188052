#!/usr/bin/env bats
# The programs under a real srun, whose server is root's and does not see the user's environment.

# Slurm's own races show more often on a busy machine.
# bats file_tags=alone

load tools
# The rig looks for its files beside the test.
RIG="$SOURCE/tests/cluster"
BATS_TEST_DIRNAME="$RIG" load cluster

setup() {
    require_cluster
    require_slurm
    BATS_TEST_DIRNAME="$RIG" fill_share
    cp "$BUILD/tests/tools/publish" "$SHARE/bin"
    start_cluster
}

teardown() {
    stop_cluster
}

SRUN=(srun --quiet --mpi=pmix --nodes=3 --ntasks-per-node=2)

@test "srun: check explains a server that lacks the setting which the ranks have" {
    start_slurm
    run -1 --separate-stderr as_alice shmstore run -- "${SRUN[@]}" shmstore check --json
    output="$(jq -s . <<<"$output")"
    holds 'length == 1 and (.[0] | .job.server == "slurm" and .job.ran and
        [.problems[].id] == ["server-lacks-shmstore"] and (.problems[0].cure | contains("PMIxEnv")))'

    run -0 --separate-stderr as_alice srun --quiet --mpi=none shmstore check --json
    holds 'any(.notes[]; .id == "srun-without-pmix")'
}

@test "srun: with PMIxEnv, check passes, the user can dump the job, and get-latency measures it" {
    echo "PMIxEnv=PMIX_MCA_gds=shmstore,hash;$PLUGIN_PATH" >"$SHARE/etc/mpi.conf"
    start_slurm
    run -0 --separate-stderr as_alice "${SRUN[@]}" shmstore check --json
    holds '.ok and .job.server == "slurm" and .job.direct_gets > 0'

    # shellcheck disable=SC2016 # the rank's shell expands it
    run -0 --separate-stderr as_alice "${SRUN[@]}" \
        publish 'shmstore dump "$PMIX_NAMESPACE" 5 numbers'
    [ "$output" = 'rank 5 remote "numbers" = data_array [1, 2, 3]' ]

    run -0 --separate-stderr as_alice "${SRUN[@]}" get-latency --json
    holds '.job.ranks == 6 and .job.local_ranks == 2 and
        (.stores[0] | .served_by == "shmstore" and .values_checked_percent == 100)'
}

# bats test_tags=sweep
@test "srun: Slurm's server declines a user's build, and check says why" {
    echo "PMIxEnv=PMIX_MCA_gds_shmstore_enable=1;$PLUGIN_PATH" >"$SHARE/etc/mpi.conf"
    start_slurm
    inside chown alice "$SHARED/lib/shmstore/${PLUGIN_BUILD##*/}"
    run -0 --separate-stderr as_alice "${SRUN[@]}" job
    expect_on_hash 6
    run -1 --separate-stderr as_alice "${SRUN[@]}" shmstore check --json
    holds 'any(.problems[]; .id == "untrusted-plugin" and (.cause | contains("to user 4242")))'

    inside chown root "$SHARED/lib/shmstore/${PLUGIN_BUILD##*/}"
    run -0 --separate-stderr as_alice "${SRUN[@]}" job
    expect_on_shmstore 6
}
