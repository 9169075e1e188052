#!/usr/bin/env bats
# What is left when jobs and servers go.

load faults

export GLIBC_TUNABLES=glibc.malloc.tcache_count=0 # cached chunks would count as in use

# held WHEN WHAT: a figure that `succession` printed.
held() {
    grep "^$1 " <<<"$output" | grep -oP "$2 \K[0-9]+"
}

# bats test_tags=sweep
@test "cleanup: 2,000 jobs pass through one server, while another job lives on" {
    local -A heap growth server
    start() {
        mkdir "on-$PMIX_MCA_gds"
        env -C "on-$PMIX_MCA_gds" succession 2000 "$UID" "$UID" "$RESIDENT" 'exec rank exchange=5000' \
            >"$PMIX_MCA_gds.out" 2>"$PMIX_MCA_gds.err" &
        server[$PMIX_MCA_gds]=$!
    }
    replay() {
        cat "$PMIX_MCA_gds.out" && cat "$PMIX_MCA_gds.err" >&2
    }
    check() {
        wait "${server[$PMIX_MCA_gds]}" || { cat "$PMIX_MCA_gds.err" && false; }
        served 2001 replay
        echo "# $PMIX_MCA_gds: $(grep -E '^(early|late)' <<<"$output" | xargs)" >&3
        heap[$PMIX_MCA_gds]=$(held late heap)
        growth[$PMIX_MCA_gds]=$(($(held late heap) - $(held early heap)))
    }
    both start
    both check
    (($(held late descriptors) <= $(held early descriptors) + 1))
    (($(held late mappings) <= $(held early mappings) + 2))
    (($(held late segments) == 1 && $(held last segments) == 0))
    # libpmix itself leaks for each job, under any store. 64 KiB is 36 bytes a job.
    ((growth[shmstore] <= growth[hash] + 65536 && heap[shmstore] <= heap[hash] + 262144))
}

# bats test_tags=sweep
@test "cleanup: a spawn loop adds nothing to the parent's mappings" {
    check() {
        served 102 launch -- rank exchange=64 spawn=50 exchange=64 \
            each='echo maps $(grep -c memfd:shmstore /proc/$PPID/maps)'
        on_hash || lines_like 2 "maps 1"
    }
    both check
}

# bats test_tags=sweep
@test "cleanup: a rank maps each of the jobs that it meets, and lets go when that job ends" {
    local -A growth
    local jobs=${VISITS:-200}
    mkfifo arrived seen
    check() {
        rm -f ready 'done'
        job succession "$jobs" "$UID" "$UID" "exec rank visit=$jobs" \
            'exec rank exchange=64 each="echo $PMIX_NAMESPACE >arrived; read -r _ <seen"'
        echo "# $PMIX_MCA_gds: $(grep ^visitor <<<"$output" | xargs)" >&3
        complaints 0
        growth[$PMIX_MCA_gds]=$(($(held visitor-late heap) - $(held visitor-early heap)))
    }
    both check
    lines_like 1 "mapped $jobs"
    (($(held visitor-late segments) == 1))
    (($(held visitor-late descriptors) == $(held visitor-early descriptors)))
    # libpmix keeps each job's data, under any store.
    ((growth[shmstore] <= growth[hash] * 11 / 10))
}

@test "cleanup: two servers on a node have the same namespace at the same time" {
    two_servers() {
        local steps=(exchange=64 once="meet $PMIX_MCA_gds 2" reread exchange=500000)
        SALT=one launch -- rank "${steps[@]}" &
        SALT=two launch -- rank "${steps[@]}" && wait $!
    }
    both served 4 two_servers
}

@test "cleanup: a killed server leaves no more than under hash" {
    require_root "makes namespaces, in which nothing else runs"
    check() {
        run -0 unshare --mount --net --ipc --pid --fork --mount-proc sh -c '
            ip link set lo up && mount -t tmpfs none /dev/shm || exit
            "$@"
            echo "status $?"
            { find /dev/shm; cat /proc/net/unix /proc/sysvipc/shm; ps -eo comm=; } >left' - \
            launch --ranks 1 --keep-going -- rank exchange=64 each='
                echo "sockets $(grep -c @shmstore /proc/net/unix)"
                kill -9 $LAUNCH_SERVER_PID
                while kill -0 $LAUNCH_SERVER_PID 2>/dev/null; do sleep 0.05; done
                find "$TMPDIR" | wc -l >files' reread exit
        lines_like 1 "status 137"
        lines_like 1 "launch: .*"
        ranks_read 1 segment
        on_hash || lines_like 1 "sockets 1"
        cat left files >"left.$PMIX_MCA_gds"
    }
    both check
    diff left.hash left.shmstore
}
