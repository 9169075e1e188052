#!/usr/bin/env bats
# get-latency measures what it claims to. Nothing here judges a time.
# shellcheck disable=SC2016,SC2154 # jq and inner shells expand these; run sets stderr

load ../tools/tools

setup() {
    SMALL=(--ranks 64 --local-ranks 2)
}

refused() {
    run -2 get-latency "${@:2}"
    [[ "$output" == "get-latency: $1"* ]]
}

@test "get-latency: every store is measured in every case, and serves under its own name" {
    unset PMIX_MCA_mca_base_component_path
    mkdir "$BATS_TEST_TMPDIR/tmp"
    echo "gds_shmstore_log = $BATS_TEST_TMPDIR/tmp/log" >"$PMIX_SHMSTORE_ETC/shmstore.conf"
    TMPDIR="$BATS_TEST_TMPDIR/tmp" run -0 --separate-stderr get-latency "${SMALL[@]}" --json
    rmdir "$BATS_TEST_TMPDIR/tmp"
    [ "$(jq -r '.stores[].name' <<<"$output")" = "$(get-latency --list)" ]
    holds '["hash", "shmstore", "shmstore-nodirect"] - [.stores[].name] == [] and all(.stores[];
        .served_by == (.name | rtrimstr("-nodirect")) and .values_checked_percent == 100 and
        (.view_ns != null) == (.served_by == "shmstore") and
        ([.[("repeated", "random", "job_key", "node_key", "miss", "array", "floor") +
            ("_ns", "_p99_ns")],
          .init_ms, .fence_ms, .read_peers_ms, .node_pss_mib, .random_over_array] | all(type == "number")))'
    holds '.stores | INDEX(.name) | .hash.client_mapped_mib == 0 and
        .shmstore.client_mapped_mib > 0 and .hash.over_shmstore.repeated_ns > 0'
}

# bats test_tags=sweep
@test "get-latency: libpmix itself decodes the other nodes' data, in every shape" {
    for shape in "--own-keys" "--keys 1000 --value-size 9" "--ranks 7 --local-ranks 1" \
        "--ranks 11 --local-ranks 3 --value-size 64K"; do
        # shellcheck disable=SC2086 # several options
        run -0 --separate-stderr get-latency --ranks 8 --local-ranks 2 $shape --json \
            --stores hash,shmstore
        holds '[.stores[].values_checked_percent] == [100, 100]'
    done
}

# bats test_tags=sweep
@test "get-latency: readers at once, and overwriting fences" {
    run -0 --separate-stderr get-latency "${SMALL[@]}" --stores shmstore --readers 2 --fences 20 \
        --overwrite 4K --json
    holds '.job.overwrite == 4096 and (.stores[0] | .threads_speed_percent > 0 and
        .processes_speed_percent > 0 and .floor_threads_speed_percent > 0 and
        .stale_reads_percent == 0 and .client_mapped_after_mib > 0)'
}

# bats test_tags=sweep
@test "get-latency: tables" {
    run -0 get-latency "${SMALL[@]}" --stores "shmstore, hash" --repeats 2
    [[ "${lines[0]}" == *"simulated job: 64 ranks, 2 on this node, each with 4 keys of 128 bytes" ]]
    [[ "$output" == *"Medians of 2 runs"*view*floor*"99th percentile"*"multiple of shmstore's"* ]]
}

@test "get-latency: a store that falls back gets no figures" {
    PMIX_MCA_gds_shmstore_max_size=100 run -1 --separate-stderr get-latency "${SMALL[@]}" --json \
        --stores shmstore
    holds '.stores[0] | .repeated_ns == null and (.error | contains("served by hash instead"))'
}

@test "get-latency: nor does one that gives up its segment later" {
    PMIX_MCA_gds_shmstore_max_size=1M run -1 --separate-stderr get-latency "${SMALL[@]}" --json \
        --stores shmstore --value-size 8K
    holds '.stores[0] | .repeated_ns == null and (.error | contains("served by hash instead"))'
}

# bats test_tags=sweep
@test "get-latency: a run that takes too long is ended, and the next store has its turn" {
    run -1 --separate-stderr get-latency "${SMALL[@]}" --stores hash,shmstore --fences 1M \
        --time-limit 3 --json
    holds '[.stores[].error | startswith("timed out after 3 s")] == [true, true]'
}

@test "get-latency: a real job, under mpirun and across nodes" {
    run -0 --separate-stderr shmstore run -- mpirun -n 3 get-latency --json --fences 2
    holds '.job.simulated == false and .job.ranks == 3 and
        (.stores | map([.served_by, .values_checked_percent, .view_ns != null])) ==
        [["shmstore", 100, true]]'
    PMIX_MCA_gds="hash" run -0 --separate-stderr launch --nodes 2 -- get-latency --json
    holds '.job.ranks == 4 and .job.local_ranks == 2 and .stores[0].served_by == "hash"'
}

@test "get-latency: a mistake in the options is named" {
    refused "--ranks takes a whole number" --ranks many
    refused "--time-limit takes a plain number" --time-limit 2m
    refused "unknown option '--fast'" --fast
    refused "--register-as takes maps, prrte or slurm" --register-as flux
    refused "--readers and --fences do not go with" --launch-only --fences 2
    refused "unexpected argument 'hostname': a program must follow '--'" hostname
    PMIX_NAMESPACE=job PMIX_RANK=0 refused "a program is for a simulated job" -- hostname
    refused "9 local ranks do not fit" --ranks 8 --local-ranks 9
    refused "there is no store 'ds99'" --stores ds99
    SLURM_STEP_NUM_TASKS=2 refused "this job step has no PMIx server"
    PMIX_NAMESPACE=job PMIX_RANK=0 refused "--ranks is for a simulated job" --ranks 8
}
