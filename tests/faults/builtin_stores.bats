#!/usr/bin/env bats
# Once shmstore is enabled, ranks without a segment have the store that they have when it is off.
# tests/differential judges their answers.
# shellcheck disable=SC2016 # the ranks' shells expand these variables

load faults

NO_PLUGIN=(env -u PMIX_MCA_mca_base_component_path)
FILES='once=find "$TMPDIR" -type f -printf "file %f\n"'

# Sets `builtin` to the store of a rank when shmstore is off, and then switches it on.
enable_shmstore() {
    run -0 launch --ranks 1 -- rank store
    builtin="$(sed -n 's/^store //p' <<<"$output")"
    [[ $builtin =~ ^(ds21|shmem[23]?)$ ]]
    export PMIX_MCA_gds_shmstore_enable=1
}

@test "builtin stores: ranks without the plugin use one, silently" {
    enable_shmstore
    job launch --nodes 2 -- "${NO_PLUGIN[@]}" rank store put=64 collect=64
    lines_like 4 "store $builtin"
    [ -z "$stderr" ]
}

@test "builtin stores: so do a rank's later programs, after one that was served" {
    enable_shmstore
    job launch -- sh -c 'rank store && exec "$@" rank store put=64' - "${NO_PLUGIN[@]}"
    lines_like 2 "store shmstore"
    lines_like 2 "store $builtin"
    [ -z "$stderr" ]
}

@test "builtin stores: so do ranks that cannot attach, and the job's line names the store" {
    enable_shmstore
    job launch -- forbid recvmsg rank store
    lines_like 2 "store $builtin"
    [[ $stderr == "shmstore: job job on node0: 2 of 2 local ranks use $builtin: "*"not permitted"* ]]
}

@test "builtin stores: shmstore run keeps those that the user's settings select" {
    enable_shmstore
    unset PMIX_MCA_gds_shmstore_enable
    local step='[ $PMIX_RANK = 0 ] || set -- env -u PMIX_MCA_mca_base_component_path; exec "$@" rank store'
    for stores in "" "$builtin,hash" hash; do
        PMIX_MCA_gds=$stores job "$BUILD/bin/shmstore" run -- launch -- sh -c "$step"
        lines_like 1 "store shmstore"
        lines_like 1 "store $([ "$stores" = hash ] && echo hash || echo "$builtin")"
    done
}

@test "builtin stores: a job that shmstore serves puts nothing in them" {
    PMIX_MCA_gds=shmstore job launch --nodes 2 -- rank exchange=64 "$FILES"
    local without with
    without="$(grep -c ^file <<<"$output" || true)"
    enable_shmstore
    job launch --nodes 2 -- rank exchange=64 "$FILES"
    lines_like 4 "ranks read: segment"
    # A rank of PMIx 4 opens these before it first speaks to its server, so they have to be there.
    with="$(grep ^file <<<"$output" | grep -cvE 'smlockseg-job|dstore_sm.lock|initial-pmix_shared-segment-0' || true)"
    ((with == without))

    job launch --nodes 2 -- "${NO_PLUGIN[@]}" rank "$FILES"
    with="$(grep ^file <<<"$output" | grep -cvE 'smlockseg-job|dstore_sm.lock|initial-pmix_shared-segment-0')"
    ((with > without))
}

@test "builtin stores: a job that shmstore serves outlives their lack of room" {
    require_root "mounts a tmpfs"
    enable_shmstore
    job unshare --mount sh -ec 'mount -t tmpfs -o size=256k none "$TMPDIR"; cd "$TMPDIR"
        exec crowd "$@"' - 'sh=head -c 1000000 /dev/zero 2>&1 >fill | grep "No space left"' \
        register=2 'command=exec rank exchange=64' start=0
    lines_like 2 "ranks read: segment"
}
