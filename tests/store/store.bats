#!/usr/bin/env bats
# The store alone, without PMIx. All but `steps` run under sanitizers.

load ../common

# Older sanitizer runtimes crash under the address randomization of newer kernels.
store() {
    setarch -R "$BUILD/tests/store/$1" "${@:2}"
}

pages_without() {
    "$BUILD/tests/faults/forbid" "$1" setarch -R "$BUILD/tests/store/pages" on
}

@test "store: the writer stores, reclaims, and keeps to its limits" {
    store unit writer
}

@test "store: a reader follows generations, refuses bad segments, and can change nothing" {
    store unit reader
}

@test "store: a mapping goes only when no thread can be in it" {
    store unit epoch
}

@test "store: the listener withstands silent, flooding and nonsense peers" {
    store unit listener
}

@test "store: sizes are read as people type them" {
    store unit size_text
}

@test "store: maps of ranges are expanded as libpmix expands them, or left to it" {
    store unit map_ranges
}

# bats test_tags=sweep
@test "store: random operations agree with a plain array" {
    for seed in $(seq "${SEEDS:-16}"); do
        echo "seed $seed"
        store property "$seed"
    done
}

@test "store: readers race the writer, clean under ThreadSanitizer" {
    store race
}

@test "store: ThreadSanitizer notices when the writer's release stores are relaxed" {
    TSAN_OPTIONS=halt_on_error=1 run ! store race-relaxed
    [[ $output == *"data race"*ds_generation_write* ]]
}

@test "store: a writer that is stopped or killed at any step leaves the old value or the new one" {
    store steps
}

@test "store: io_uring on" {
    [ "$(cat /proc/sys/kernel/io_uring_disabled 2>/dev/null || echo 0)" = 0 ] ||
        skip "this machine disables io_uring"
    run -0 store pages on
    [[ $output == *"rings at work: 1"* ]]
}

@test "store: io_uring off" {
    run -0 store pages off
    [[ $output == *"rings at work: 0"* ]]
}

@test "store: io_uring forbidden" {
    for call in io_uring_setup io_uring_enter; do
        run -0 pages_without "$call"
        [[ $output == *"rings at work: 0"* ]]
    done
}
