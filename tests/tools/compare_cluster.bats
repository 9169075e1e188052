#!/usr/bin/env bats
# `shmstore compare` on three nodes, under mpirun and under srun.
# shellcheck disable=SC2154 # `run` sets $stderr

# Slurm's own races show more often on a busy machine.
# bats file_tags=alone

load compare
load ../setups/setups

MPIRUN=(mpirun --host "node1:2,node2:2,node3:2" --map-by node)
SRUN=(srun --mpi=pmix --nodes=3 --ntasks-per-node=2)

teardown() {
    stop_cluster
}

# on_three_nodes SERVER
on_three_nodes() {
    holds "[.nodes[].host] == [\"node1\", \"node2\", \"node3\"] and
        all(.nodes[]; .server | test(\"^$1\$\"))"
}

# over_ssh [NAME=VALUE...] COMMAND...: three ranks, whose daemons followed the setting.
over_ssh() {
    compares 3 PMIx_Init inside "${SSH[@]}" "$@"
    on_three_nodes '[op]rted'
    has_notes
}

@test "compare: srun on an enabled cluster, as a user" {
    require_slurm
    start_site
    start_slurm
    inside shmstore enable
    compares 6 MPI_Init as_alice "${COMPARE[@]}" "${SRUN[@]}" --label job
    on_three_nodes slurmstepd
    has_notes server-still-on
    holds '.off.libpmix_store == "ds21" and
        (.notes[0].text | startswith("slurmstepd cannot be switched off for one job"))'
}

# bats test_tags=sweep
@test "compare: srun with PMIxEnv, which replaces the ranks' list of stores" {
    require_slurm
    start_site
    start_slurm "PMIX_MCA_gds=shmstore,hash;$PLUGIN_PATH"
    compares 6 PMIx_Init as_alice "${COMPARE[@]}" "${SRUN[@]}" rank-shared
    has_notes server-still-on
    holds '.off.libpmix_store == "hash"'
}

# bats test_tags=sweep
@test "compare: srun on a cluster that is not enabled, and ranks that cannot report" {
    require_slurm
    start_site
    start_slurm
    run -1 --separate-stderr as_alice "${COMPARE[@]}" "${SRUN[@]}" rank-shared
    holds '.on.reported == 6 and .on.served == 0 and .off.served == 0'
    has_notes
    expect_messages 1 "the job's server did not offer shmstore .*'shmstore check'"

    for rest in rank-static "--export=NONE $SHARED/bin/rank-shared" "--output=log rank-shared"; do
        # shellcheck disable=SC2086 # it has several words
        run -1 as_alice "${COMPARE[@]}" "${SRUN[@]}" $rest
        expect_reports 1 'no rank reported'
    done
}

ranks_sleep() {
    [ "$(inside pgrep --count --exact --full 'sleep 100')" = "$1" ]
}

# bats test_tags=sweep
@test "compare: Ctrl-C ends srun's job" {
    require_slurm
    start_site
    start_slurm
    as_alice --default-signal=INT shmstore compare "${SRUN[@]}" bash -c 'exec sleep 100' 3>&- &
    comparison=$!
    await ranks_sleep 6
    inside kill -INT "$(inside pgrep --exact shmstore)"
    wait "$comparison" || status=$?
    [ "$status" = 130 ]
    ranks_sleep 0
    await all_nodes_idle
}

# bats test_tags=sweep
@test "compare: srun with ranks on other stacks, one of which embeds its PMIx" {
    require_stacks
    require_slurm
    start_site
    start_slurm
    inside shmstore enable
    for release in 3.2 5.0.8; do
        inside shmstore enable --pmix "/opt/pmix-$release"
        compares 6 MPI_Init as_alice "${COMPARE[@]}" "${SRUN[@]}" "job-$release"
    done
}

# bats test_tags=sweep
@test "compare: mpirun inside an allocation switches its daemons off" {
    require_slurm
    start_site
    start_slurm
    inside shmstore enable
    compares 6 MPI_Init as_alice salloc --nodes=3 --ntasks-per-node=2 "${COMPARE[@]}" mpirun job
    on_three_nodes orted
    has_notes
}

# bats test_tags=sweep
@test "compare: mpirun over ssh switches its daemons on, and off once the cluster is enabled" {
    start_site
    compares 6 MPI_Init inside "${SSH[@]}" "${COMPARE[@]}" "${MPIRUN[@]}" -n 6 job
    on_three_nodes '[op]rted'
    has_notes
    over_ssh "${COMPARE[@]}" sh -c "${MPIRUN[*]} -n 3 rank-shared"
    inside shmstore enable
    over_ssh "${COMPARE[@]}" timeout 60 "${MPIRUN[@]}" -n 3 rank-shared
}

# bats test_tags=sweep
@test "compare: mpirun's daemons start each other, as they do in a large job" {
    start_site
    # A node cannot enter another, so it starts the next daemon by itself, under that node's name.
    install /dev/stdin "$SHARE/bin/relay" <<'END'
#!/bin/bash
[ "$HOSTNAME" != head ] || exec rsh "$@"
echo >>/run/cluster/log/relay
exec unshare --uts env -i PATH="$PATH" HOME=/tmp sh -c "hostname $1; ${*:2}"
END
    compares 3 PMIx_Init inside {OMPI_MCA_plm_rsh,PRTE_MCA_plm_ssh}_agent="$SHARED/bin/relay" \
        {OMPI_MCA_routed,PRTE_MCA_rml_base}_radix=1 "${COMPARE[@]}" "${MPIRUN[@]}" -n 3 rank-shared
    has_notes
    [ -s "$SHARE/log/relay" ]
}

# forwards COMMAND...: behind an agent of the user's, only mpirun can give the probe to the ranks.
forwards() {
    compares 3 PMIx_Init inside "${SSH[@]}" HOME="$SHARED" OMPI_MCA_orte_launch_agent=orted \
        PRTE_MCA_prte_launch_agent=prted "${COMPARE[@]}" "$@"
    on_three_nodes '[op]rted'
}

# bats test_tags=sweep
@test "compare: mpirun over ssh with several apps, and with the user's own variables" {
    allow_several_apps
    start_site
    inside shmstore enable
    forwards mpirun --host node1 -n 1 rank-shared : --host node2 -n 1 rank-shared : \
        --host node3 -n 1 rank-shared
    forwards "${MPIRUN[@]}" -x LD_PRELOAD=libm.so.6 -n 3 rank-shared
    forwards "${MPIRUN[@]}" --mca mca_base_env_list A=1 -n 3 rank-shared
    OMPI_MCA_mca_base_env_list=A=1 forwards "${MPIRUN[@]}" -n 3 rank-shared
    mkdir "$SHARE/.openmpi"
    echo "mca_base_env_list = A=1" >"$SHARE/.openmpi/mca-params.conf"
    forwards "${MPIRUN[@]}" -n 3 rank-shared
}

# bats test_tags=sweep
@test "compare: the user's own launch agent is kept, from a variable or from a file" {
    start_site
    printf '#!/bin/sh\necho >>%s/log/agent\nexec shmstore run -- "$@"\n' "$SHARED" |
        install /dev/stdin "$SHARE/bin/agent"
    compares 3 PMIx_Init inside "${SSH[@]}" OMPI_MCA_orte_launch_agent="agent orted" \
        PRTE_MCA_prte_launch_agent="agent prted" "${COMPARE[@]}" "${MPIRUN[@]}" -n 3 rank-shared
    [ "$(wc -l <"$SHARE/log/agent")" = 6 ]
    # Later releases pass the list of stores on to their daemons.
    [ "$(open_mpi_major)" != 4 ] || has_notes server-still-on

    mkdir "$SHARE"/.{openmpi,prte}
    echo "orte_launch_agent = agent orted" >"$SHARE/.openmpi/mca-params.conf"
    echo "prte_launch_agent = agent prted" >"$SHARE/.prte/mca-params.conf"
    compares 3 PMIx_Init inside "${SSH[@]}" HOME="$SHARED" \
        "${COMPARE[@]}" "${MPIRUN[@]}" -n 3 rank-shared
    [ "$(wc -l <"$SHARE/log/agent")" = 12 ]
}
