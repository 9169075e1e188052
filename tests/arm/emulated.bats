#!/usr/bin/env bats
# The store, the direct get and the differential tester under qemu-user. It has no ptrace, io_uring
# or seccomp, and ignores madvise. Unless a test says otherwise, the guest is told that its pages
# have 64 KiB, and gets mappings that are aligned to that; the kernel's own pages stay as they are.

load arm

export QEMU_PAGESIZE=65536
DIRECT="$BUILD/tests/direct"

setup() {
    require_arm_build
}

store() {
    "$EMULATOR" "$BUILD/tests/store/$1" "${@:2}"
}

# job [QEMU'S OPTION...] PROGRAM...: two ranks on each of two nodes.
job() {
    PMIX_MCA_gds="${GDS:-shmstore}" PMIX_MCA_gds_shmstore_verbose=1 \
        run -0 "$EMULATOR" "$BUILD/tests/host/launch" --nodes 2 --ranks 2 -- "$EMULATOR" "$@"
}

# expect_threads_without_system_call COUNT PROGRAM...: the job has 12 threads that make gets.
expect_threads_without_system_call() {
    local traces
    traces="$(mktemp -d -p "$BATS_TEST_TMPDIR")"
    job -E TRACED=1 -d strace,tid -D "$traces/%d" "${@:2}"
    [ "$(grep -c '^right answers$' <<<"$output")" = 4 ]
    [ "$(cat "$traces"/* | grep -c ' getppid(')" = 12 ]
    [ "$(grep -h -A1 ' getppid(' "$traces"/* | grep -c ' ppoll(')" = "$1" ]
}

expect_direct_gets() {
    expect_threads_without_system_call 12 "$@"
    [ "$(grep -cE ': [0-9]{4,} gets were direct, 0 went to libpmix' <<<"$output")" = 4 ]
}

# The tester fails a run whose ranks had no segment or no direct get.
differential() {
    run -0 "$SOURCE/tests/differential/run" --script "$@"
    grep -E '^[0-9]{4,} gets, 0 wrong$' <<<"$output"
}

@test "arm: the store's units" {
    for group in writer reader epoch listener size_text; do
        store unit "$group"
    done
}

@test "arm: random operations on the store agree with a plain array" {
    store property 1
    QEMU_PAGESIZE=4096 store property 2
}

@test "arm: replicas grow, and readers race the writer" {
    store pages off
    store race
}

@test "arm: a rebound library stays guarded by BTI" {
    local illegal=$((128 + $(kill -l ILL)))
    for size in 4096 65536; do
        local answers="pages=$size call=replacement dlsym=replacement original=library"
        run "-$illegal" "$EMULATOR" -p "$size" "$BUILD/tests/arm/rebound"
        [ "${lines[0]}" = "$answers" ]
        run -0 "$EMULATOR" -p "$size" -cpu cortex-a72 "$BUILD/tests/arm/rebound"
        [ "$output" = "$answers" ]
    done
}

@test "arm: the plugin and its callers ask for BTI, and fit pages of 64 KiB" {
    for file in "$PLUGIN" "$PLUGIN_BUILD" "$RANK_SIDE" \
        "$DIRECT"/{lazy,relro,no-plt,no-pie,gets.so}; do
        readelf --notes "$file" | grep 'AArch64 feature: BTI, PAC'
        [ "$(readelf --wide --segments "$file" | awk '/LOAD/ { print $NF }' | uniq)" = 0x10000 ]
    done
}

@test "arm: gets are direct, however the program is linked" {
    for program in lazy relro no-plt no-pie in-data in-relro; do
        expect_direct_gets "$DIRECT/$program"
    done
    QEMU_PAGESIZE=4096 expect_direct_gets "$DIRECT/relro"
}

@test "arm: gets are direct from a library that is opened before or after PMIx_Init" {
    for moment in before after; do
        QEMU_PAGESIZE=4096 expect_direct_gets "$DIRECT/loader" "$moment" lazy "$DIRECT/gets.so"
        expect_direct_gets "$DIRECT/loader" "$moment" now "$DIRECT/gets.so"
    done
}

@test "arm: gets are direct on a processor without BTI and atomic instructions" {
    QEMU_CPU=cortex-a72 expect_direct_gets "$DIRECT/relro"
}

# hash now and then gives a wrong answer to threads that get at the same time.
@test "arm: under hash, the same gets make system calls" {
    GDS="hash" expect_threads_without_system_call 0 -E IN_TURN=1 "$DIRECT/lazy"
}

@test "arm: a profiler keeps its calls, and those that it passes on are direct" {
    job -E LD_PRELOAD="$DIRECT/profiler.so" "$BUILD/tests/host/hello" collect
    [ "$(grep -c 'profiled 4$' <<<"$output")" = 4 ]
    [ "$(grep -cE 'shmstore: job:[0-3]: [1-9][0-9]* gets were direct' <<<"$output")" = 4 ]
}

@test "arm: the answers are hash's after an exchange" {
    differential exchange 3
}

@test "arm: the answers are hash's after refreshes and the host's updates" {
    differential updates 0
}

@test "arm: the answers are hash's when a segment is abandoned" {
    QEMU_PAGESIZE=4096 differential fallback 0
}
