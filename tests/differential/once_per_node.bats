#!/usr/bin/env bats
# Without a collecting fence, a node asks for a remote rank's data once, and all its ranks read it.

load ../common

setup() {
    LOG="$BATS_TEST_TMPDIR/requests"
    LAUNCH=("$BUILD/tests/host/launch" --nodes 3 --ranks 3 --modex-log "$LOG" --)
    export PMIX_MCA_gds_shmstore_verbose=1
}

each_node_asked_once_for_each_remote_rank() {
    diff <(sort "$LOG") <(
        printf 'node0 job %s\n' 3 4 5 6 7 8
        printf 'node1 job %s\n' 0 1 2 6 7 8
        printf 'node2 job %s\n' 0 1 2 3 4 5
    )
}

@test "direct modex: after one rank's request, the others read in memory" {
    PMIX_MCA_gds=shmstore run -0 "${LAUNCH[@]}" "$BUILD/tests/differential/followers" 9 3
    [ "$(grep -cx 'leader found 9' <<<"$output")" = 3 ]
    [ "$(grep -cx 'follower found 9' <<<"$output")" = 6 ]
    [ "$(grep -c '^shmstore: job:[124578]: [0-9]* gets were direct, 0 went' <<<"$output")" = 6 ]
    each_node_asked_once_for_each_remote_rank
}

@test "direct modex: under hash, the same ranks would each have to ask their server" {
    PMIX_MCA_gds='hash' run -0 "${LAUNCH[@]}" "$BUILD/tests/differential/followers" 9 3
    [ "$(grep -cx 'follower found 1' <<<"$output")" = 6 ]
}

@test "direct modex: ranks that ask at the same time cause one request too" {
    PMIX_MCA_gds=shmstore run -0 "${LAUNCH[@]}" "$BUILD/tests/host/hello"
    [ "$(grep -cE 'sees( node0){3}( node1){3}( node2){3}$' <<<"$output")" = 9 ]
    [ "$(grep -c '^shmstore: job:.: [1-9][0-9]* gets were direct' <<<"$output")" = 9 ]
    each_node_asked_once_for_each_remote_rank
}
