#!/usr/bin/env bats
# The launcher itself: other tests rely on it to notice every failure.
# shellcheck disable=SC2016 # the ranks' shells expand these variables

load ../common

setup() {
    export PMIX_MCA_gds=hash
    unset PMIX_MCA_mca_base_component_path
    LAUNCH="$BUILD/tests/host/launch"
    HELLO="$BUILD/tests/host/hello"
}

@test "launch: a collecting fence crosses nodes, however the job is registered" {
    for style in arrays lone maps orte prrte slurm; do
        run -0 "$LAUNCH" --nodes 3 --apps 2 --style "$style" \
            --modex-log "$BATS_TEST_TMPDIR/log" -- "$HELLO" collect
        [ "$(sort <<<"$output")" = \
            "$(printf 'job:%s sees node0 node0 node1 node1 node2 node2\n' 0 1 2 3 4 5)" ]
        [ ! -e "$BATS_TEST_TMPDIR/log" ]
    done
}

@test "launch: a login node has a server and a tool, but no ranks" {
    run -0 "$LAUNCH" --nodes 2 --ranks 1 --login-node --tool 'echo "tool $LAUNCH_NODE"' \
        -- "$HELLO" collect
    [ "$(sort <<<"$output")" = "$(printf 'job:%s sees node1 node2\n' 0 1; printf 'tool %s\n' 0 1 2)" ]
    run -0 "$LAUNCH" --login-node -- true
    run -2 "$LAUNCH" --login-node --style slurm -- true
}

@test "launch: each layout spreads the ranks in its own way" {
    local -A nodes=([block]="0 0 1 1 2 2" [round-robin]="0 1 2 0 1 2" [uneven]="0 1 1 2 2 2"
        [scattered]="2 1 0 0 2 2")
    for layout in "${!nodes[@]}"; do
        run -0 "$LAUNCH" --nodes 3 --layout "$layout" -- "$HELLO" collect
        [ "$(grep -cx "job:. sees ${nodes[$layout]}" <<<"${output//node/}")" = 6 ]
    done
}

@test "launch: direct-modex requests are relayed and logged" {
    run -0 "$LAUNCH" --nodes 2 --ranks 1 --modex-log "$BATS_TEST_TMPDIR/log" -- "$HELLO"
    [ "$(sort <<<"$output")" = "$(printf 'job:%s sees node0 node1\n' 0 1)" ]
    [ "$(sort "$BATS_TEST_TMPDIR/log")" = $'node0 job 1\nnode1 job 0' ]
}

@test "launch: one failing rank ends the job with its status" {
    run -3 "$LAUNCH" --nodes 2 -- sh -c '[ "$PMIX_RANK" != 2 ] || exit 3; exec sleep 600'
    [ "$output" = "launch: rank 2 of job exited with status 3" ]
    run -143 "$LAUNCH" -- sh -c '[ "$PMIX_RANK" = 0 ] || kill $$'
    run -4 "$LAUNCH" --tool 'exit 4' -- true
}

@test "launch: with --keep-going, a rank outlives its server and is still accounted for" {
    run -137 "$LAUNCH" --ranks 1 --keep-going -- sh -c 'kill -9 "$LAUNCH_SERVER_PID"; exit 5'
    [ "${lines[0]}" = "launch: the server of node0 was killed by signal 9" ]
    [ "${lines[1]}" = "launch: a rank without a server exited with status 5" ]
}

@test "launch: the deadline ends a job that hangs, and leaves no file" {
    mkdir "$BATS_TEST_TMPDIR/tmp"
    TMPDIR="$BATS_TEST_TMPDIR/tmp" run -124 "$LAUNCH" --deadline 1 -- sleep 600
    rmdir "$BATS_TEST_TMPDIR/tmp"
}

@test "launch: ranks run as another user" {
    require_root "changes the user"
    # Run through a descriptor, since that user may not be able to enter the build folder.
    install -m 755 "$HELLO" "$BATS_TEST_TMPDIR/hello"
    run -0 "$LAUNCH" --ranks 1 --uid 65534 -- sh -c 'id -u; exec /dev/fd/7' \
        7<"$BATS_TEST_TMPDIR/hello"
    [ "$output" = $'65534\njob:0 sees node0' ]
}
