#!/usr/bin/env bats
# Resource limits and forbidden system calls. Wherever hash runs, shmstore runs.

load faults

STEPS=(exchange=64 exchange=500000 realms)

# The ranks are right, wherever they read, and each fallback has been explained.
gets_through() {
    job "$@"
    ranks_read 2 ".*"
    if lines_like 2 "ranks read: segment segment" || on_hash; then
        complaints 0
    else
        complaints 1
    fi
}

# Tries limits from the lowest under which hash runs, up to one that leaves room for the segment.
sweep_descriptors() {
    local limit=8 fallbacks=0
    until PMIX_MCA_gds="hash" DEADLINE=1 "$@" "$limit" &>/dev/null; do
        ((++limit < 40))
    done
    for ((limit += 1; limit < 200; limit += 3)); do
        PMIX_MCA_gds=shmstore gets_through "$@" "$limit"
        ! lines_like 2 "ranks read: segment segment" || break
        fallbacks=$((fallbacks + 1))
    done
    ((fallbacks > 0 && limit < 200))
}

# bats test_tags=sweep
@test "limits: descriptors in the server" {
    limited() {
        prlimit --nofile="$1": launch --deadline "${DEADLINE:-60}" -- \
            prlimit --nofile=1000: rank "${STEPS[@]}"
    }
    sweep_descriptors limited
}

# bats test_tags=sweep
@test "limits: descriptors in the ranks" {
    limited() {
        launch --deadline "${DEADLINE:-60}" -- prlimit --nofile="$1" rank "${STEPS[@]}"
    }
    sweep_descriptors limited
}

@test "limits: a rank has no descriptor left when the next generation comes" {
    check() {
        job launch --nodes 2 -- rank exchange=64 each='prlimit --pid $PPID --nofile=0:' \
            exchange=500000 exchange=64
        ranks_read 4 "segment hash hash"
        complaints 2 "Too many open files; raise ulimit -n"
    }
    both check
}

@test "limits: address space" {
    # glibc would reserve 64 MiB for each thread.
    MALLOC_ARENA_MAX=1 both served 4 prlimit --as=$((100 << 20)) launch --nodes 2 -- \
        rank each='[ $(ulimit -v) = 102400 ]' "${STEPS[@]}"
}

@test "limits: a rank has no address space left for the next generation" {
    check() {
        # The heap is reserved in advance, so that only the mapping fails.
        MALLOC_ARENA_MAX=1 MALLOC_TOP_PAD_=$((64 << 20)) job launch --nodes 2 -- \
            rank exchange=64 once='prlimit --pid $PPID --as=$(($(ps -o vsz= $PPID) * 1024))' \
            exchange=500000
        ranks_read 3 "segment segment" 1 "segment hash"
        fallbacks 1 1 "ulimit -v"
    }
    both check
}

# bats test_tags=sweep
@test "limits: a rank leaves most of its spare address space to the program" {
    check() {
        # 96 MB are spare, the job's values take 64 MB, and the program then needs as much itself.
        MALLOC_ARENA_MAX=1 job launch --nodes 2 --ranks 16 -- sh -c '
            [ $PMIX_RANK != 0 ] || set -- spare=96000000 collect=2000000 allocate=64000000
            exec rank put=2000000 "${@:-collect=2000000}"'
        lines_like 1 "allocated"
        fallbacks 1 1 "ulimit -v"
    }
    both check
}

@test "limits: finalize leaves a descriptor alone that the program has put in place of ours" {
    PMIX_MCA_gds=shmstore served 2 launch -- rank exchange=64 replace finalize replaced
}

# bats test_tags=sweep
@test "limits: static thread-local storage is used up before PMIx starts" {
    mkdir blocks
    for number in $(seq 0 400); do cp bin/tls_block.so "blocks/$number"; done
    TLS_BLOCKS="$STAGE/blocks" both served 2 env LD_PRELOAD="$STAGE/bin/use_up_tls.so" \
        launch -- rank "${STEPS[@]}"
}

@test "limits: a file size limit that leaves no room for any segment" {
    check() {
        job prlimit --fsize=2000 launch -- rank "${STEPS[@]}"
        ranks_read 2 "hash hash"
        fallbacks 1 2 "ulimit -f"
    }
    both check
}

@test "limits: no room is left in the temporary folders" {
    require_root "mounts a tmpfs"
    both served 4 unshare --mount sh -ec '
        for folder in "$TMPDIR" /dev/shm; do mount -t tmpfs -o size=256k none "$folder"; done
        exec "$@"' - launch --nodes 2 -- rank once='for folder in "$TMPDIR" /dev/shm; do
            head -c 1000000 /dev/zero 2>&1 >"$folder/fill" | grep "No space left" || exit; done' \
        "${STEPS[@]}"
}

@test "limits: a system call without which there is no segment is forbidden" {
    check() {
        job forbid "$1" launch -- rank "${STEPS[@]}"
        ranks_read 2 "hash hash"
        # Without sendmsg, a rank cannot even tell its server why.
        complaints 1 "$([ "$1" = sendmsg ] && echo "did not ask" || echo "not permitted")"
    }
    for call in memfd_create fallocate ftruncate getrandom madvise sendmsg shutdown; do
        both check "$call"
    done
}

@test "limits: system calls that only add speed are forbidden" {
    PMIX_MCA_gds_shmstore_io_uring=on PMIX_MCA_gds_shmstore_numa=replicate both served 2 \
        forbid mbind,get_mempolicy,getcpu,io_uring_setup launch -- rank exchange=64 exchange=2000000
}
