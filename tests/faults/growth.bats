#!/usr/bin/env bats
# Segments that grow, and those that may not.

load faults

@test "growth: a tiny fence, then one 1,000 times larger" {
    both served 8 launch --nodes 4 -- rank exchange=1000 exchange=1000000 exchange=1
}

@test "growth: very uneven ranks" {
    both served 6 launch --nodes 2 --ranks 3 -- rank uneven=4000000 exchange=1
}

@test "growth: while other threads read" {
    both served 4 launch --nodes 2 -- rank exchange=64 threads exchange={1,2,4,8}00000
}

# bats test_tags=sweep
@test "growth: from 1 to 256 clients" {
    for ranks in 1 2 17 256; do
        both served "$ranks" launch --ranks "$ranks" --deadline 300 -- rank exchange=1000
    done
}

# Leaves strace's record of the rings that the servers made in "calls".
grow_with_ring() {
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_io_uring=$1 served 4 \
        strace -f -qq --seccomp-bpf -e trace=io_uring_setup -e signal=none -o calls \
        "${@:2}" launch --nodes 2 -- rank exchange=64 exchange=2000000
}

@test "growth: a job goes straight into a segment, also on a node where it has no ranks" {
    check() {
        # A segment without readers has no name, but like any it is kept from forked children.
        served 5 launch --nodes 3 --ranks 1 -- rank spawn=1 exchange=64 \
            each='read -r _ _ _ server _ </proc/$PPID/stat
                  echo segments $(grep -c "^VmFlags.* dc" /proc/$server/smaps)'
        on_hash || lines_like 3 "segments 2"
    }
    both check
}

@test "growth: io_uring on" {
    [ "$(cat /proc/sys/kernel/io_uring_disabled 2>/dev/null || echo 0)" = 0 ] ||
        skip "this machine disables io_uring"
    grow_with_ring on
    grep -E ' = [0-9]+$' calls
}

@test "growth: io_uring off" {
    grow_with_ring off
    run -1 grep io_uring_setup calls
}

@test "growth: io_uring forbidden" {
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_io_uring=on served 4 \
        strace -f -qq -e trace=io_uring_setup -e signal=none -o calls \
        forbid io_uring_setup launch --nodes 2 -- rank exchange=64 exchange=2000000
    grep EPERM calls
}

# Each exchange overwrites a key that the one before it read. Each of two servers complains once.
gives_up() {
    job "${@:2}"
    ranks_read 4 "segment hash hash"
    fallbacks 2 2 "$1"
}

@test "growth: past max_size the job goes on with hash, and nothing outdated is read" {
    PMIX_MCA_gds_shmstore_max_size=1M both gives_up max_size launch --nodes 2 -- \
        rank exchange=64 exchange=500000 each="$HOLDS_NOTHING" exchange=64
}

# bats test_tags=sweep
@test "growth: threads keep their private values while the rank leaves the segment" {
    for _ in 1 2 3; do
        PMIX_MCA_gds_shmstore_max_size=1M both gives_up max_size launch --nodes 2 -- \
            rank exchange=64 private=text threads=private exchange=500000 exchange=64
    done
}

@test "growth: out of memory the job goes on with hash, and nothing outdated is read" {
    both gives_up "Cannot allocate memory" env LD_PRELOAD="$STAGE/bin/fail.so" \
        FAIL_IN=launch FAIL_CALL=fallocate FAIL_AFTER=full FAIL_LOG=failed launch --nodes 2 -- \
        rank exchange=64 once='touch full' exchange=500000 once='rm full' exchange=64
}

@test "growth: past the file size limit the job goes on with hash, with no SIGXFSZ" {
    both gives_up "ulimit -f" prlimit --fsize=1000000 launch --nodes 2 -- \
        rank exchange=64 exchange=500000 exchange=64
}

@test "growth: when not even the job's data fits, each server says so" {
    check() {
        PMIX_MCA_gds_shmstore_max_size=1k job launch --nodes 2 -- rank exchange=64 realms
        ranks_read 4 hash
        fallbacks 2 2 max_size
    }
    both check
}
