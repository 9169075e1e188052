#!/usr/bin/env bats
# Ranks that stop, die, fork, come back, or are short of address space.

load faults

@test "readers: one is stopped among its gets while generations pass, and then goes on" {
    check() {
        served 4 launch --nodes 2 -- rank exchange=64 strike=STOP exchange={3,9}00000 \
            each='[ $PMIX_RANK != 1 ] || ps -o stat= --ppid $LAUNCH_SERVER_PID | grep ^T' \
            resume exchange=64
        lines_like 1 "T.*"
    }
    both check
}

@test "readers: one is killed among its gets" {
    check() {
        run -137 --separate-stderr launch --nodes 2 --keep-going -- \
            rank exchange=64 strike=KILL exchange={3,9}00000
        [ "$stderr" = "launch: rank 0 of job was killed by signal 9" ]
        ranks_read 3 "segment segment segment segment"
    }
    both check
}

# Under any store, libpmix ends a fence early if it sees a rank disconnect meanwhile. So in these two
# tests no rank comes back before all have left.
@test "readers: ten programs in turn as one rank" {
    both served 40 launch --nodes 2 -- sh -ec 'for turn in $(seq 10); do
        SALT=$turn rank exchange=50000 realms
        meet $LAUNCH_SERVER_PID.$turn 2; done'
}

@test "readers: init and finalize ten times, and each finalize returns the memory" {
    local steps=()
    for turn in {1..10}; do
        steps+=(exchange=50000 realms finalize each="$HOLDS_NOTHING"
            each="meet \$LAUNCH_SERVER_PID.$turn 2" init)
    done
    both served 4 launch --nodes 2 -- rank "${steps[@]}"
}

@test "readers: a rank forks, and its child's exit takes nothing from it" {
    both served 4 launch --nodes 2 -- rank exchange=64 threads fork exchange=500000 fork exchange=64
}

@test "readers: a forked child reads the segment, while its parent's threads do" {
    PMIX_MCA_gds=shmstore served 4 launch --nodes 2 -- \
        rank exchange=64 threads fork=reread exchange=500000 fork=reread
}

@test "readers: a program that a rank starts inherits no segment or mailbox" {
    check() {
        served 2 launch -- rank exchange=64 each='ls -l /proc/$$/fd 2>&1 | grep -cE "socket|memfd" || :'
        grep -xE '[0-9]+' <<<"$output" >"inherited.$PMIX_MCA_gds"
    }
    both check
    diff inherited.hash inherited.shmstore
}

@test "readers: a rank has reserved terabytes first" {
    check() {
        served 4 launch --nodes 2 -- env LD_PRELOAD="$STAGE/bin/reserve.so" \
            rank exchange=64 exchange=500000
        lines_like 4 "reserved [0-9]{2,} TiB"
    }
    both check
}

@test "readers: a rank is built with AddressSanitizer" {
    ldd bin/rank-asan | grep libasan
    # libpmix leaks under any store.
    ASAN_OPTIONS=detect_leaks=0 both served 4 launch --nodes 2 -- \
        setarch -R rank-asan exchange=64 threads exchange=500000 realms private=text
}
