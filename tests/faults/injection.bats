#!/usr/bin/env bats
# Makes the plugin's system calls and allocations fail, in the server and in the ranks. `inject` has
# the jobs, and judges each run.

load faults

inject() {
    "$SOURCE/tests/faults/inject" "$@" >outcomes
    echo "# $(cut -d' ' -f1 outcomes | sort | uniq -c | xargs)" >&3
    run -1 grep ^BAD outcomes
}

# survived PROGRAM FUNCTION...: each has failed in that program, in a job that ended right.
survived() {
    local function
    for function in "${@:2}"; do
        grep -qE "^right $function(@\S+)? in $1," outcomes
    done
}

listed_calls() {
    awk -v release="$PMIX_MAJOR" '$1 == "all" || $1 ~ "^(.*,)?" release "(,|$)" { print $2, $3 }' \
        "$SOURCE/tests/faults/unreachable-calls" | sort
}

unreached_calls() {
    awk '$1 == "unreached" { print $2, $3 }' outcomes | sort -u
}

@test "injection: each function fails for good, in the server and in the ranks" {
    inject
    run -1 grep ^missed outcomes
    survived launch memfd_create fallocate mremap accept4 sendmsg
    survived rank connect recvmsg mmap
}

# bats test_tags=sweep
@test "injection: every call in the plugin's code fails in turn, but for those that are listed" {
    PMIX_MCA_gds="hash" job launch --nodes 2 --ranks 1 -- tour
    install_plugin "$STAGE" "$BUILD"/tests/faults/no_tail_calls{,_rank}.so
    inject --sweep "$STAGE/shmstore/${PLUGIN_BUILD##*/}" "$STAGE/shmstore/rank.so"
    survived launch calloc memfd_create fallocate mremap accept4 sendmsg
    survived rank malloc connect recvmsg mmap
    # A race decides a few callers further up the stack. The calls themselves are checked below.
    (($(grep -c ^missed outcomes) * 10 < $(grep -c ^right outcomes)))

    require_root "some calls are made only for the log of a root server"
    [ "$(cat /proc/sys/kernel/io_uring_disabled 2>/dev/null || echo 0)" = 0 ] ||
        skip "this machine disables io_uring"
    diff --unified=0 --label listed <(listed_calls) --label unreached <(unreached_calls) ||
        { grep ^unreached outcomes && false; }
}
