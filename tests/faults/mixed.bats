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
        fallbacks 2 1 "$1"
    done
}

# server_declines CAUSE: the server says why, and nobody else says anything.
server_declines() {
    ranks_read 2 hash
    complaints 1 "no usable build for PMIx $PMIX_RELEASE: .*$1"
}

@test "mixed: some ranks lack the plugin" {
    both some_fall_back "did not ask.*install shmstore" env PMIX_MCA_mca_base_component_path="$STAGE/empty"
}

@test "mixed: some ranks choose hash" {
    both some_fall_back "did not ask.*PMIX_MCA_gds" env PMIX_MCA_gds=hash
}

# bats test_tags=sweep
@test "mixed: some ranks may not receive descriptors" {
    both some_fall_back "not permitted" forbid recvmsg
}

# bats test_tags=sweep
@test "mixed: some ranks have another job's token" {
    both some_fall_back "this job's server" \
        sh -c 'PMIX_SHMSTORE_ADDRESS=${PMIX_SHMSTORE_ADDRESS%:*}:0123456789abcdef exec "$@"' -
}

@test "mixed: some ranks know another segment format" {
    install_plugin other "$PLUGIN_BUILD" bin/other_format.so
    both some_fall_back "did not ask" env PMIX_MCA_mca_base_component_path="$STAGE/other/plugin"
    PMIX_MCA_gds=shmstore job launch --ranks 1 -- env PMIX_MCA_gds_shmstore_verbose=1 \
        PMIX_MCA_mca_base_component_path="$STAGE/other/plugin" rank exchange=64
    [[ $stderr == *"job:0 has no segment: the server has segment format 3, and the client format 99"* ]]
}

@test "mixed: some ranks have the loader, and no rank side" {
    install_plugin other
    both some_fall_back "enable --pmix" \
        env PMIX_MCA_mca_base_component_path="$STAGE/other/plugin"
}

@test "mixed: the server has no build for its libpmix, or a broken one" {
    declines() {
        job env PMIX_MCA_mca_base_component_path="$STAGE/other/plugin" launch -- \
            rank exchange=64 realms
        server_declines "$1"
    }
    install_plugin other
    both declines "none is installed"
    install_plugin other bin/meet
    both declines "(file too short|invalid ELF)"
    install_plugin other bin/tls_block.so
    both declines "another version of shmstore"
}

@test "mixed: the server's libpmix is a snapshot whose pmix_globals has another size" {
    local library cause="another configuration or snapshot of PMIx $PMIX_RELEASE"
    library="$(pkg-config --variable=libdir pmix)/libpmix.so.2"
    mkdir snapshot
    local command=(env LD_LIBRARY_PATH="$STAGE/snapshot" launch -- rank exchange=64 realms)
    declines() {
        job "${command[@]}"
        server_declines "$cause"
    }
    "$SOURCE/tests/faults/resize-symbol" "$library" pmix_globals 0 >snapshot/libpmix.so.2
    both served 2 "${command[@]}"
    for bytes in 8 -8; do
        "$SOURCE/tests/faults/resize-symbol" "$library" pmix_globals $bytes >snapshot/libpmix.so.2
        both declines
    done
}

@test "mixed: ranks ask for shmstore, and their server lacks it" {
    PMIX_MCA_gds="hash" job launch --nodes 2 -- env PMIX_MCA_gds=shmstore rank exchange=64 realms
    lines_like 4 "ranks read: hash"
    PMIX_MCA_gds=shmstore complaints 1 "no rank has a segment: the server does not run shmstore"
}

@test "mixed: once shmstore is enabled, a rank or server without its side is not worth a line" {
    export PMIX_MCA_gds_shmstore_enable=1
    # The other stores are left out, since shmem2 does not pass these steps.
    export PMIX_MCA_gds=^ds12,ds21,shmem2,shmem3
    install_plugin other
    run -0 --separate-stderr launch --nodes 2 -- sh -c '
        [ $PMIX_RANK != 1 ] || PMIX_MCA_mca_base_component_path=$STAGE/other/plugin
        exec rank exchange=64 realms'
    lines_like 3 "ranks read: segment"
    lines_like 1 "ranks read: hash"
    [ -z "$stderr" ]
    PMIX_MCA_mca_base_component_path="$STAGE/other/plugin" \
        run -0 --separate-stderr launch -- rank exchange=64
    lines_like 2 "ranks read: hash"
    [ -z "$stderr" ]
}

@test "mixed: 64 ranks that fall back make one line with their count, and none if quiet" {
    check() {
        job launch --ranks 80 --deadline 300 -- sh -c '
            [ $PMIX_RANK -lt 16 ] || set -- forbid recvmsg
            exec "$@" rank exchange=64'
        ranks_read 16 segment 64 hash
    }
    PMIX_MCA_gds=shmstore check
    PMIX_MCA_gds=shmstore fallbacks 1 64 "not permitted"
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_quiet=Yes check
    [ -z "$stderr" ]
}
