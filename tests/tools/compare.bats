#!/usr/bin/env bats
# `shmstore compare` on one node.
# shellcheck disable=SC2016,SC2154 # the ranks' shells expand their scripts; `run` sets $stderr

load compare
load ../mpi/jobs

CLIENT="$BUILD/tests/setups/rank"

setup() {
    require_mpi
    unset PMIX_MCA_mca_base_component_path
}

# fake_launcher SCRIPT: compares a script, in which $on is 0 or 1, and in which
# `report RANK HOST RANK_KIB SERVER_KIB` prints a report for a job of three ranks.
fake_launcher() {
    shmstore compare "${@:2}" bash -c 'on=$((${#SHMSTORE_PROBE_GDS} == 0))
        report() {
            echo "shmstore-probe-1 ${call:-1} ${job:-job} $1 3 $2 ${served:-$on} $on ds21 $3 orted $4 end"
        }
        '"$1"
}

@test "compare: an MPI program under mpirun" {
    compares 2 MPI_Init "${COMPARE[@]}" mpirun -n 2 "$JOB"
    holds '(.off.server_ran_shmstore | not) and .on.server_ran_shmstore and
        (.off.libpmix_store | test("^(ds21|shmem[23])$")) and (.nodes[0].server | test("run$"))'
    has_notes
}

@test "compare: a PMIx program behind a script, with tagged output, as a table" {
    run -0 --separate-stderr shmstore compare --pairs 1 -- \
        mpirun --tag-output -n 2 sh -c '"$0"; true' "$CLIENT"
    expect_reports 1 '^Ranks served by shmstore +0 of 2 +2 of 2$'
    expect_reports 1 '^Time to the end of PMIx_Init( +[0-9.]+ s){2} +[0-9.]+$'
    expect_reports 1 '^  .*: 2 ranks \+ [a-z]+run( +[0-9.]+ MiB){2} +[0-9.]+$'
    expect_reports 0 'segment='
    [ -z "$stderr" ]
}

@test "compare: the runs alternate, and a node's memory is the median of its ranks and one server" {
    export COUNTER="$BATS_TEST_TMPDIR/counter"
    compares 3 MPI_Init fake_launcher 'echo >>"$COUNTER"; n=$(wc -l <"$COUNTER")
        report 0 node10 $((n * n)) 100; report 1 node10 1 200; report 2 node9 5 $((n == 4 ? 0 : 70))
        ' --json
    holds '[.runs[].shmstore] == ["off", "on", "on", "off", "off", "on"] and
        [.nodes[] | [.host, .server, .off_bytes / 1024, .on_bytes / 1024]] ==
            [["node9", null, 5, 5], ["node10", "orted", 217, 210]] and
        .on.seconds == ([.runs[] | select(.shmstore == "on").seconds] | sort[1])'
    has_notes server-left-out
}

@test "compare: each rank of the first job counts once, among any other output" {
    ulimit -v 200000
    compares 3 MPI_Init fake_launcher 'call=0 report 0 other 1 1
        report 0 node 1 1; report 0 node 1 1; job=spawned report 1 other 1 1
        report 268435456 other 1 1; report 1 other 1 -1; report 1 other 1
        printf "shmstore-probe-1 1 cut off"; report 1 node 1 1
        head -c $((on * 210))M /dev/zero; report 2 node 1 1 | tr -d "\n"; cat
        ' --pairs 1 --json
    holds '[.nodes[].host] == ["node"]'
}

@test "compare: missing ranks and changing nodes are noted" {
    run -0 fake_launcher 'report 0 "node$on" 1 1' --pairs 1 --json
    has_notes ranks-missing nodes-differ
    holds '.nodes[0].on_bytes == null and (.notes[0].text | startswith("Only 1 of 3 ranks"))'
}

@test "compare: ranks on the wrong store fail it, after the table" {
    run -1 --separate-stderr fake_launcher 'served=0 report 0 node 1 1' --pairs 1
    expect_reports 1 '^Ranks served by shmstore +0 of 1 +0 of 1$'
    expect_messages 1 "not all ranks were served .*'shmstore check'"

    run -1 --separate-stderr fake_launcher 'served=1 report 0 node 1 1' --pairs 1 --json
    holds '.problem | startswith("ranks were served in an \"off\" run")'
}

@test "compare: a run that fails ends it, and its last lines are shown as text" {
    run -1 --separate-stderr fake_launcher 'report 0 node 1 1; seq 100; printf "\033[2J"; exit $on'
    [ -z "$output" ]
    [ "${stderr_lines[0]}" = "shmstore: run 2, with shmstore on: bash exited with status 1" ]
    [ "${#stderr_lines[@]}" = 22 ]
    [ "${stderr_lines[21]}" = '  \x1b[2J' ]

    run -1 shmstore compare no-such-launcher
    [[ "$output" == *"no-such-launcher: No such file or directory" ]]
    run -1 --separate-stderr shmstore compare true
    expect_messages 1 'run 1, with shmstore off: no rank reported'
    run -2 shmstore compare --pairs 0 true
    run -2 shmstore compare --
}

@test "compare: the user's own lists of stores and of preloaded libraries are kept" {
    run -1 env PMIX_MCA_gds=^ds12 LD_PRELOAD=libm.so.6 shmstore compare \
        sh -c 'echo "$PMIX_MCA_gds $LD_PRELOAD $0"' LD_PRELOAD=libdl.so.2
    [[ "${lines[-1]}" == "  ^ds12,shmstore libm.so.6:"*"/probe.so LD_PRELOAD=libdl.so.2:"*/probe.so ]]
}

@test "compare: a probe that is missing, or that LD_PRELOAD cannot name, is refused" {
    copy_command "my prefix"
    copy_plugin
    rm -f "$PREFIX/lib/shmstore/probe.so"
    run -1 --separate-stderr "$PREFIX/bin/shmstore" compare true
    expect_messages 1 'cannot use .*/probe.so: No such file'
    cp "$BUILD/lib/shmstore/probe.so" "$PREFIX/lib/shmstore"
    run -1 --separate-stderr "$PREFIX/bin/shmstore" compare true
    expect_messages 1 'cannot use .*a space or a colon'
}

@test "compare: the probe exports only its wrappers, and needs nothing later than glibc 2.28" {
    probe="$BUILD/lib/shmstore/probe.so"
    [ "$(nm -D --defined-only "$probe" | awk '{ print $3 }' | LC_ALL=C sort | xargs)" = \
        "MPI_Init MPI_Init_thread PMIx_Init PMPI_Init PMPI_Init_thread" ]
    run -1 grep -E 'GLIBC_2\.(29|[3-9][0-9])' <(objdump -p "$probe")
    run -1 grep -wE '_?exit|abort|errx?' <(nm -D --undefined-only "$probe")
}

# bats test_tags=sweep
@test "compare: a process that the launcher leaves behind does not hold it up" {
    export LEFT="$BATS_TEST_TMPDIR/left"
    run -0 fake_launcher 'report 0 node 1 1; sleep 60 3>&- & echo $! >>"$LEFT"' --pairs 1
    xargs kill <"$LEFT"
}

# bats test_tags=sweep
@test "compare: Ctrl-C leaves nothing running, also behind a script" {
    export PIDS="$BATS_TEST_TMPDIR/pids"
    touch "$PIDS"
    env --default-signal=INT shmstore compare \
        sh -c 'mpirun -n 2 sh -c "$0"; true' 'echo $$ $PPID >>"$PIDS"; exec sleep 100' 3>&- &
    bounded sh -c 'until [ "$(wc -l <"$PIDS")" = 2 ]; do sleep 0.1; done'
    kill -INT $!
    wait $! || status=$?
    [ "$status" = 130 ]
    run -1 grep -v Z <(ps -o stat= -p "$(xargs <"$PIDS")")
}

# bats test_tags=sweep
@test "compare: a job that spawns counts only its own ranks" {
    compares 2 MPI_Init "${COMPARE[@]}" mpirun -n 2 "$JOB" spawn
}

# bats test_tags=sweep
@test "compare: off is libpmix's default where the user's list names shmstore" {
    compares 2 PMIx_Init env PMIX_MCA_gds=shmstore,hash "${COMPARE[@]}" mpirun -n 2 "$CLIENT"
    holds '.off.libpmix_store != "hash"'
}

# bats test_tags=sweep
@test "compare: real ranks that are not served, or whose reports go to a file" {
    run -1 --separate-stderr "${COMPARE[@]}" mpirun -n 2 env PMIX_MCA_gds=hash "$CLIENT"
    holds '.on.reported == 2 and .on.served == 0'
    expect_messages 1 'not all ranks were served'

    run -1 shmstore compare mpirun -n 2 sh -c '"$0" 2>/dev/null' "$CLIENT"
    expect_reports 1 'no rank reported'
}

# bats test_tags=sweep
@test "compare: ranks in a pid namespace cannot see their server, which is left out" {
    require_root "the ranks get namespaces"
    compares 2 PMIx_Init "${COMPARE[@]}" mpirun -n 2 "${CONTAINER[@]}" "$CLIENT"
    has_notes server-left-out
}
