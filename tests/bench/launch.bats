#!/usr/bin/env bats
# get-latency's launches: large and dense jobs, each launcher's keys, and the user's own program.
# shellcheck disable=SC2016,SC2154 # jq and inner shells expand these; run sets stderr

load ../tools/tools

# simulate STATUS OPTION...
simulate() {
    run "-$1" --separate-stderr get-latency --json --stores shmstore "${@:2}"
}

@test "get-latency: --launch-only gives the launch's figures, and times no get" {
    simulate 0 --launch-only --ranks 4K --local-ranks 2 --stores hash,shmstore
    holds '.job.launch_only and all(.stores[]; .repeated_ns == null and .read_peers_ms == null and
        .register_nspace_ms > 0 and .register_nspace_ms <= .register_ms and .fence_ms > 0)'
    # The job has 2 MiB of values.
    holds '.stores | INDEX(.name) | .hash.segment_mib == 0 and .hash.server_private_mib > 2 and
        .shmstore.segment_mib >= 2 and
        .shmstore.node_mib > .shmstore.server_private_mib + .shmstore.segment_mib'
}

@test "get-latency: --register-only starts no rank" {
    simulate 0 --register-only --ranks 1K --stores hash
    holds '.stores[0] | .register_ms > 0 and .served_by == null and .init_ms == null'
}

@test "get-latency: the made-up host's buffers are not in the server's private memory" {
    simulate 0 --launch-only --ranks 64 --local-ranks 2 --value-size 256K
    holds '.stores[0] | .segment_mib >= 64 and .server_private_mib < 32'
}

# bats test_tags=sweep
@test "get-latency: 128 and 256 local ranks all attach" {
    for ranks in 128 256; do
        simulate 0 --launch-only --ranks 1K --local-ranks "$ranks"
        holds ".job.local_ranks == $ranks and .stores[0].served_by == \"shmstore\""
    done
}

@test "get-latency: every store takes a job as PRRTE and as Slurm register it" {
    for launcher in PRRTE " slurm "; do
        run -0 --separate-stderr get-latency --json --launch-only --ranks 11 --local-ranks 3 \
            --register-as "$launcher"
        holds '(.job.register_as | IN("prrte", "slurm")) and all(.stores[]; .fence_ms > 0)'
    done
}

@test "get-latency: each launcher's own keys reach the ranks" {
    dump='[ "$PMIX_RANK" = 1 ] || shmstore dump --server "$PPID" get-latency 10; exec "$0"'
    simulate 0 --ranks 11 --local-ranks 2 -- sh -c "$dump" "$BUILD/bench/mpi-init"
    [[ "$stderr" == *'"pmix.locstr" = string "SK0:'* && "$stderr" == *'"pmix.grank" = proc_rank 10'* ]]
    simulate 0 --ranks 11 --local-ranks 2 --register-as slurm -- sh -c "$dump" "$BUILD/bench/mpi-init"
    [[ "$stderr" != *pmix.locstr* && "$stderr" == *'"pmix.grank" = uint32 10'* ]]
}

@test "get-latency: the server shares its topology as PRRTE does, and only then" {
    dump='[ "$PMIX_RANK" = 1 ] || shmstore dump --server "$PPID" get-latency; exec "$0"'
    simulate 0 --ranks 4 --local-ranks 2 -- sh -c "$dump" "$BUILD/bench/mpi-init"
    [[ "$stderr" == *'"pmix.hwlocxml2" = '* ]]
    simulate 0 --ranks 4 --local-ranks 2 --register-as slurm -- sh -c "$dump" "$BUILD/bench/mpi-init"
    [[ "$stderr" == *pmix.job.size* && "$stderr" != *pmix.hwlocxml2* ]]
}

@test "get-latency -- PROGRAM: a real MPI program sees the whole job, under each store" {
    mkdir "$BATS_TEST_TMPDIR/tmp"
    TMPDIR="$BATS_TEST_TMPDIR/tmp" simulate 0 --ranks 1K --local-ranks 2 --stores hash,shmstore \
        -- "$BUILD/bench/mpi-init"
    rmdir "$BATS_TEST_TMPDIR/tmp"
    [ "$(grep -c '"ranks": 1024' <<<"$stderr")" = 2 ]
    holds '.job.register_as == "prrte" and (.job.program | length) == 1 and all(.stores[];
        .served_by == .name and .register_ms < .launch_ms and .launch_ms < .program_ms and
        .node_mib > .server_private_mib)'
}

@test "get-latency -- PROGRAM: ranks that fall back get no figures" {
    PMIX_MCA_gds_shmstore_max_size=100 simulate 1 --ranks 8 --local-ranks 2 -- "$BUILD/bench/mpi-init"
    holds '.stores[0] | .launch_ms == null and (.error | contains("served by hash instead"))'
}

@test "get-latency -- PROGRAM: one that cannot run there is told why" {
    simulate 1 --ranks 8 --local-ranks 2 -- true
    holds '.stores[0] | .launch_ms == null and (.error | contains("without passing MPI_Init"))'
    [[ "$stderr" == *"cannot run in the simulated job"* ]]
    simulate 1 --ranks 8 --local-ranks 2 -- ./absent
    holds '.stores[0].error | startswith("cannot start ./absent (No such file")'
}

@test "get-latency -- PROGRAM: one that talks to made-up ranks is ended, and keeps its launch" {
    simulate 1 --ranks 8 --local-ranks 2 --time-limit 5 -- "$BUILD/bench/mpi-init" --exchange
    holds '.stores[0] | .launch_ms > 0 and .program_ms == null and .error != null'
    [[ "$stderr" == *"The ranks from 2 up are made up"* ]]
}
