#!/usr/bin/env bats
# `shmstore ls` and `dump`. Each test has a network namespace, and so sees only its own servers.
# shellcheck disable=SC2016,SC2154 # inner shells expand these; run sets stderr

load tools

alone() {
    local user=()
    [ "$(id -u)" = 0 ] || user=(--map-root-user)
    unshare "${user[@]}" --net sh -c 'PATH="$PATH:/usr/sbin"; ip link set lo up && exec "$@"' sh "$@"
}

setup() {
    alone true || skip "needs a network namespace"
    export PMIX_MCA_gds=shmstore
}

# during_job STATUS COMMAND [LAUNCH_OPTION...]
during_job() {
    run "-$1" --separate-stderr alone launch "${@:3}" -- publish "$2"
}

has_line() {
    grep -qxF -- "$1" <<<"$output"
}

@test "ls: with no job there is nothing to list" {
    run -0 --separate-stderr alone shmstore ls --json
    [ "$output" = "[]" ]
    run -0 alone shmstore ls
    [ "$output" = "shmstore: no job that you may see uses shmstore on this node" ]
}

@test "ls: its counts agree with dump" {
    during_job 0 'shmstore ls --json; shmstore dump --json job; echo "$LAUNCH_SERVER_PID"'
    [ -z "$stderr" ]
    output="$(jq -s . <<<"$output")"
    holds '. as [$list, $values, $pid] | ($list | length) == 1 and ($list[0] |
        .nspace == "job" and .server_pid == $pid and .ranks == 2 and .copies >= 1 and
        .values == ($values | length) and .keys == ($values | map(.key) | unique | length) and
        .dead_bytes > 0 and .live_bytes > 0 and (.pages | add) * 65536 >= .live_bytes)'
}

@test "ls: it counts the ranks that are attached, and the others by cause" {
    run -0 --separate-stderr alone launch --ranks 4 -- sh -c '
        [ "$PMIX_RANK" != 2 ] || export PMIX_MCA_gds=hash
        exec "$BUILD/tests/faults/rank" exchange=64 \
            once="shmstore ls --json | jq -c .[0]; shmstore ls" | grep -v "^ranks read" || :'
    [[ "${lines[1]}" =~ RANKS\ +LOCAL\ +ATTACHED && "${lines[2]}" =~ \ 4\ +4\ +3\  ]]
    [ "${lines[3]}" = "  1 of its local ranks have no segment: no_plugin" ]
    output="${lines[0]}"
    holds '[.local_ranks, .attached, .fallbacks] == [4, 3, {no_plugin: 1}]'
}

@test "ls: a table, with a row for each server and the name escaped" {
    during_job 0 'shmstore ls' --nodes 2 --nspace $'j\033[1mö'
    [[ "${lines[0]}" == NAMESPACE*RANKS*KEYS*LIVE*DEAD*PAGES ]]
    [[ "${lines[1]}" == 'j\x1b[1mö '*" 4 "*=[1-9]* ]]
    [ "${#lines[@]}" = 3 ]
}

@test "ls, dump: the segment gains no page, and nothing is left in TMPDIR" {
    export TMPDIR="$BATS_TEST_TMPDIR"
    during_job 0 'blocks() {
            find "/proc/$LAUNCH_SERVER_PID/fd" -lname "/memfd:shmstore*" -exec stat -Lc %b {} +
        }
        blocks; find "$TMPDIR" | wc -l
        shmstore ls >/dev/null && shmstore dump job >/dev/null || exit
        blocks; find "$TMPDIR" | wc -l'
    [ "${lines[0]}" -gt 0 ]
    [ "${lines[*]:0:2}" = "${lines[*]:2}" ]
}

@test "ls, dump: a real mpirun job" {
    run -0 --separate-stderr alone shmstore run -- mpirun -n 2 publish \
        'shmstore ls --json | jq -M .[0].ranks; shmstore dump "$PMIX_NAMESPACE" 1 round;
        shmstore dump --json "$PMIX_NAMESPACE" | jq -M "any(.type == \"undecoded\")"'
    [ "$output" = $'2\nrank 1 local "round" = uint32 201\nfalse' ]
}

@test "dump: values are decoded, and text is escaped but stays text" {
    during_job 0 'shmstore dump job'
    has_line 'job "pmix.job.size" = uint32 2'
    has_line 'node "node0" "pmix.local.size" = uint32 2'
    has_line 'rank 1 info "pmix.lrank" = uint16 1'
    has_line 'rank 1 local "bytes" = byte_object "0001ff"'
    has_line 'rank 1 local "negative" = int16 -2'
    has_line 'rank 1 local "huge" = uint64 18446744073709551615'
    has_line 'rank 1 local "flag" = bool true'
    has_line 'rank 1 local "real" = double 1.5'
    has_line 'rank 1 local "proc" = proc {"nspace": "other\u001b", "rank": 7}'
    has_line 'rank 1 local "numbers" = data_array [1, 2, 3]'
    has_line 'rank 1 local "größe" = string "007 日本"'
    has_line 'rank 1 local "a\x1b[2J\x0a\"" = string "\x1b]0;\x07\xff\xc2\x9b\\"'
    grep -q '^rank 1 local "time" = timeval .*12345' <<<"$output"
    [[ "$output" != *[$'\a\033\t']* ]]
}

@test "dump: JSON" {
    during_job 0 'shmstore dump job 1 --json'
    holds 'all(.realm == "rank" and .rank == 1) and (INDEX(.key) |
        .infos.value == [{key: "inner", type: "string", value: "\tb"}] and
        .long.value == "x" * 19999 and .["größe"].value == "007 日本" and .round.value == 201 and
        .["a\u001b[2J\n\""].hex == "1b5d303b07ffc29b5c")'
}

@test "dump: by realm, rank and key, from a chosen server" {
    during_job 0 'dump() { shmstore dump --server "$LAUNCH_SERVER_PID" job "$@"; }
        dump all round && dump 3 round && dump JOB pmix.job.size' --nodes 2
    [ "$output" = 'rank 0 local "round" = uint32 200
rank 1 local "round" = uint32 201
rank 2 remote "round" = uint32 202
rank 3 remote "round" = uint32 203
rank 3 remote "round" = uint32 203
job "pmix.job.size" = uint32 4' ]
}

@test "dump: what is missing or ambiguous is an error" {
    during_job 1 'shmstore dump jo'
    [[ "$stderr" == *"no namespace 'jo'"* ]]
    during_job 1 'shmstore dump job 9 || shmstore dump job 0 absent'
    [ "$(grep -c 'no such value' <<<"$stderr")" = 2 ]
    during_job 1 'shmstore dump job' --nodes 2
    [[ "$stderr" == *"server "*"server "*"--server PID"* ]]
    [ -z "$output" ]
}

@test "ls, dump: another user sees nothing of a job, and root sees all" {
    require_root "changes the user"
    # Those users may not be able to enter the build folder, so they get descriptors and copies.
    local plugin
    plugin="$(mktemp -d /tmp/inspect.XXXXXX)"
    cp -r "$BUILD"/lib/{pmix,shmstore} "$plugin"
    chmod -R a+rX "$plugin"
    PMIX_MCA_mca_base_component_path="$plugin/pmix" run --separate-stderr alone launch --uid 65534 --nspace theirs -- /dev/fd/7 \
        '/dev/fd/8 ls --json | jq length' 7<"$BUILD/tests/tools/publish" 8<"$BUILD/bin/shmstore"
    rm -r "$plugin"
    [[ "$status" = 0 && "$output" = 1 ]]
    during_job 0 'as_nobody="setpriv --reuid 65534 --regid 65534 --clear-groups /dev/fd/8"
        $as_nobody ls --json; ! $as_nobody dump job' 8<"$BUILD/bin/shmstore"
    [ "$output" = "[]" ]
}

# bats test_tags=sweep
@test "ls, dump: a faulty server is reported, and gains no pages" {
    while read -r mode complaint; do
        run -1 alone impostor "$mode" shmstore ls
        [[ "$output" == *"shmstore: server "*"$complaint"*"impostor: 0 blocks gained" ]]
    done <<'END'
silent timed out
refuses no\x1b[2J
unsealed not sealed
repeats out of order
corrupt is corrupt
sparse is corrupt
END
    run -1 alone impostor sparse shmstore dump fake
    [[ "$output" == *"is corrupt"*"impostor: 0 blocks gained" ]]
    run -1 alone impostor endless sh -c 'shmstore ls --timeout 1 >/dev/null'
    [[ "$output" == *"gave up after 1 s"* ]]
}

@test "ls: a faulty server does not hide a sound one" {
    during_job 1 'impostor corrupt shmstore ls --json'
    holds 'map(.nspace) == ["job"]'
}

@test "dump: a value whose packer this PMIx lacks is shown as bytes" {
    run -0 --separate-stderr alone impostor packer shmstore dump fake
    [ "$output" = 'job "key" = undecoded "ffff"' ]
}

@test "dump: root becomes the server's user before it decodes, and others do not decode" {
    require_root "changes the user"
    trace="$BATS_TEST_TMPDIR/trace"
    run -0 --separate-stderr alone impostor nobody \
        strace -f -o "$trace" -e trace=setresuid,write shmstore dump fake
    [ "$output" = 'job "key" = undecoded "ffff"' ]
    [[ "$stderr" != *"not decoded"* ]]
    [[ "$(<"$trace")" == *"setresuid(65534, 65534, 65534"*'write(1, "job '* ]]

    run -0 alone impostor nobody setpriv --reuid 1 --regid 1 --clear-groups /dev/fd/8 dump fake \
        8<"$BUILD/bin/shmstore"
    [[ "$output" == *"not decoded, because the server is another user's"* ]]
}
