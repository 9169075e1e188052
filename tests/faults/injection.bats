#!/usr/bin/env bats
# Fails each system call and allocation of the plugin in turn: once for each stack that it is made
# from, and then with every later call of that function failing too.

load faults

# inject PROGRAM LOG: runs a job that takes every path, with FAIL_CALL failing in PROGRAM.
inject() {
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_io_uring=on \
        LD_PRELOAD="$STAGE/bin/fail.so" FAIL_IN=$1 FAIL_LOG=$2 launch --nodes 2 --deadline 30 -- \
        rank direct=64 realms private=text orders=64 exchange=400000 fork exchange=64
}

# The job ends right, or with status 1 and an error of PMIx's. 3 is a wrong value, 124 a hang.
judge() {
    local status=0 log="$STAGE/$FAIL_MODE.$$"
    inject "$1" "$log" >"$log.out" 2>&1 || status=$?
    if [ ! -s "$log" ]; then
        echo "unreached $FAIL_CALL"
    elif ((status == 0)) && [ "$(grep -c '^ranks read:' "$log.out")" = 4 ]; then
        echo "right $FAIL_CALL"
    elif ((status == 1)) && grep -qE '^(rank|launch): .*: [A-Z_ -]+$' "$log.out"; then
        echo "error $FAIL_CALL"
    else
        echo "BAD $FAIL_CALL $FAIL_MODE, status $status: $(tr '\n' '|' <"$log.out")"
    fi
}

sweep() {
    run -0 inject "$1" calls
    lines_like 4 "ranks read:( segment){4}"
    sort -u -o calls calls
    export -f inject judge
    for mode in once always; do
        FAIL_MODE=$mode xargs -P 3 -I{} env FAIL_CALL={} bash -c "judge $1" <calls
    done >outcomes
    echo "# $1: $(cut -d' ' -f1 outcomes | sort | uniq -c | xargs)" >&3

    run -1 grep ^BAD outcomes
    # Only a lack of heap may end a job, as it does under hash.
    run -1 grep -vE '^(right|unreached) |^error ([a-z_]*alloc[a-z]*|strn?dup|setenv)@' outcomes
    # A few stacks depend on timing.
    (($(grep -c ^unreached outcomes) * 3 < $(wc -l <outcomes)))
    for function in "${@:2}"; do
        grep -q "^right $function@" outcomes
    done
}

@test "injection: in the server" {
    sweep launch calloc memfd_create fallocate mremap accept4 sendmsg
}

@test "injection: in the ranks" {
    sweep rank malloc connect recvmsg mmap
}
