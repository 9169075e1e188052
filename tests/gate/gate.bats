#!/usr/bin/env bats
# A server's hash and its segments stay in step, whatever the host registers or stores.

load ../common

setup() {
    export PMIX_MCA_gds=shmstore PMIX_SHMSTORE_AUDIT=1
    cd "$BATS_TEST_TMPDIR" || return
}

run_host() {
    echo "host $*"
    run -0 timeout 60 "$BUILD/tests/gate/host" "$@"
}

# Both ranks have made their check with a segment, and nothing else was printed.
is_served() {
    run_host "$@"
    [ "$(sort <<<"$output")" = "$(printf 'rank %d is right, and uses a segment\n' 0 1)" ]
}

# is_registered HOW CASE VARIANT
is_registered() {
    PMIX_MCA_gds_shmstore_verbose=1 run_host "${@:2}"
    [[ $output == *"job job is registered $1"* && $output != *"shmstore: audit"* ]]
    [ "$(grep -c 'is right, and uses a segment$' <<<"$output")" = 2 ]
}

allocations_for() {
    run_host cost "$1" >&2
    [ "$(grep -c 'is right, and uses a segment$' <<<"$output")" = 2 ] &&
        sed -n 's/ allocations$//p' <<<"$output"
}

is_right_under_hash() {
    PMIX_MCA_gds='hash' run_host "$@"
    [ "$(grep -c 'is right, and uses hash$' <<<"$output")" = 2 ]
}

for_each_update() {
    local unit way
    "$1" overflow rank value "${@:2}"
    for unit in rank node app; do
        for way in array registration; do
            "$1" overflow "$unit" "$way" "${@:2}"
        done
    done
}

falls_back() {
    PMIX_MCA_gds_shmstore_max_size=1M run_host "$@"
    [ "$(grep -c '^shmstore' <<<"$output")" = 1 ]
    [[ $output == *"would outgrow max_size"* && $output == *"rank 1 is right, and uses hash"* ]]
}

@test "gate: the host and its ranks read every update of a rank, a node and an app" {
    for_each_update is_right_under_hash
    for_each_update is_served
    for_each_update is_served early
}

@test "gate: no update is lost when the update itself overflows the segment" {
    for_each_update falls_back
    for_each_update falls_back early
}

@test "gate: a job's ranks see what another job changes in their session, and in no other" {
    for way in keys array store; do
        is_served session "$way"
        is_served session "$way" elsewhere
        is_served session "$way" one-node
    done
}

@test "gate: running ranks follow a session that the host changes and then deregisters" {
    ((PMIX_MAJOR >= 7)) || skip "only PMIx 7 registers a session by itself"
    is_served session session
}

@test "gate: each node has its own peers when the host counts nodes from one without ranks" {
    for way in maps rank-data through-hash; do
        is_served node-ids "$way"
        PMIX_MCA_gds_shmstore_direct_get=0 is_served node-ids "$way"
    done
}

@test "gate: maps in any form, and with names that are not the hosts', are registered directly" {
    for form in no-ranks empty-elements addresses flux renamed job-array; do
        is_registered directly names "$form"
    done
    is_right_under_hash names empty-elements
    is_right_under_hash names flux
}

@test "gate: a job of one node, without maps, or with nodes that have only ids, is registered directly" {
    is_registered directly session keys one-node
    is_registered directly empty nothing
    for form in no-maps one-map ids-only; do
        is_registered directly names "$form"
    done
    is_right_under_hash names no-maps
    is_right_under_hash names one-map
}

@test "gate: a tiny job gets a segment only where it has ranks, and changes its session either way" {
    is_registered directly session keys tiny
    [[ $output == *"job second is registered directly"* ]]
    is_registered directly session keys tiny elsewhere
    [[ $output != *"job second"* ]]
}

@test "gate: a registration that contradicts itself goes through hash, and is served all the same" {
    is_registered "through hash, because of maps that do not give this node its ranks" names unknown
    PMIX_MCA_gds_shmstore_log=$PWD/jobs.log \
        is_registered "through hash, because of a rank's data" node-ids through-hash
    jq -e '.registration == "hash" and (.registration_reason | startswith("a rank"))' jobs.log
}

@test "gate: aliases merge, the first of a repeated key stands, and the host's numbers stay exact" {
    for arrays in aliases twice reals; do
        is_registered directly arrays "$arrays"
    done
    is_right_under_hash arrays aliases
    is_right_under_hash arrays reals
}

@test "gate: an app's own nodes, and a second id for this node, disturb no update" {
    for arrays in nameless-in-app named-in-app second-id; do
        is_served odd-arrays "$arrays"
    done
}

@test "gate: a job that is registered without values is served in silence" {
    for data in nothing no-data node-key; do
        is_right_under_hash empty "$data"
        is_served empty "$data"
    done
    is_served empty job-array
}

@test "gate: the audit reports a value in which the segment and hash differ" {
    for table in job rank node app session; do
        SPOILT="in the $table" run_host audit -
        [ "${lines[0]}" = spoiling ]
        [[ ${lines[1]} == "shmstore: audit: job job, table $table, "* ]]
    done
}

@test "gate: four times the changes, in a job four times as large, take four times the work" {
    unset PMIX_SHMSTORE_AUDIT
    for change in {app,node,session}-{array,key} one-node session-keys no-session; do
        small=$(SIZE=50 allocations_for "$change")
        large=$(SIZE=200 allocations_for "$change")
        echo "$small and $large allocations"
        ((small > 0 && large < 5 * small))
    done
}
