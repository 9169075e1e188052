#!/usr/bin/env bats
# Jobs in which only some ranks can attach.

load faults

# some_fall_back CAUSE WRAPPER...: one rank of three on each node runs under the wrapper. It is the
# first on one node and the last on the other, and connects before or after its neighbours.
some_fall_back() {
    for delay in '[ $odd ] || sleep 0.2' '[ ! $odd ] || sleep 0.2'; do
        job launch --nodes 2 --ranks 3 -- sh -c '
            case $PMIX_RANK in 0 | 5) odd=1 ;; *) set -- ;; esac
            '"$delay"'
            exec "$@" rank direct=64 realms orders=64 exchange=300000 private=text' - "${@:2}"
        ranks_read 4 "segment segment segment" 2 "hash hash hash"
        # A server that has heard nothing it understands from a rank says so too, once.
        complaints $((2 + ${UNHEARD:-0})) "($1|did not ask)"
        on_hash || [ "$(grep -cE "$1" <<<"$stderr")" = 2 ]
    done
}

@test "mixed: some ranks lack the plugin" {
    both some_fall_back "not installed" env PMIX_MCA_mca_base_component_path="$STAGE/empty"
}

@test "mixed: some ranks choose hash" {
    both some_fall_back PMIX_MCA_gds env PMIX_MCA_gds=hash
}

@test "mixed: some ranks may not receive descriptors" {
    both some_fall_back "not permitted" forbid recvmsg
}

@test "mixed: some ranks have another job's token" {
    both some_fall_back "this job's server" \
        sh -c 'PMIX_SHMSTORE_ADDRESS=${PMIX_SHMSTORE_ADDRESS%:*}:0123456789abcdef exec "$@"' -
}

@test "mixed: some ranks know another segment format" {
    install -D -m 755 bin/other_format.so other/pmix_mca_gds_shmstore.so
    UNHEARD=2 both some_fall_back "format 1, and the client format 99" \
        env PMIX_MCA_mca_base_component_path="$STAGE/other"
}

@test "mixed: some ranks have a plugin that was built for another libpmix" {
    UNHEARD=2 both some_fall_back "built for" env LD_PRELOAD="$STAGE/bin/other_release.so"
}

@test "mixed: the server's plugin was built for another libpmix" {
    check() {
        job env LD_PRELOAD="$STAGE/bin/other_release.so" launch -- rank exchange=64 realms
        ranks_read 2 hash
        on_hash || [[ $stderr == "shmstore: "*"built for"* ]]
    }
    both check
}

@test "mixed: ranks ask for shmstore, and their server lacks it" {
    PMIX_MCA_gds="hash" job launch --nodes 2 -- env PMIX_MCA_gds=shmstore rank exchange=64 realms
    lines_like 4 "ranks read: hash"
    PMIX_MCA_gds=shmstore complaints 4 server
}
