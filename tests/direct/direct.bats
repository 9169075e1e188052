#!/usr/bin/env bats
# The direct get makes no system call, however a program is linked.

load ../common

setup() {
    [[ $(uname -m) =~ x86_64|aarch64 ]] || skip "the direct get is for x86-64 and aarch64"
    export PMIX_MCA_gds=shmstore
    DIRECT="$BUILD/tests/direct"
    JOB=("$BUILD/tests/host/launch" --nodes 2 --ranks 2 --)
}

expect_no_system_call() {
    run -0 "${JOB[@]}" "$@"
    [ "$output" = "$(printf 'no system call\n%.0s' 1 2 3 4)" ]
}

@test "direct: a lazily bound program" {
    run -1 grep -q NOW <(readelf --dynamic "$DIRECT/lazy")
    expect_no_system_call "$DIRECT/lazy"
}

@test "direct: programs with full RELRO, with and without a PLT" {
    for program in relro no-plt; do
        readelf --dynamic "$DIRECT/$program" | grep -q NOW
        expect_no_system_call "$DIRECT/$program"
    done
}

@test "direct: a non-PIE program that takes the address of PMIx_Get" {
    readelf --file-header "$DIRECT/no-pie" | grep -q EXEC
    expect_no_system_call "$DIRECT/no-pie"
    expect_no_system_call env LD_BIND_NOW=1 "$DIRECT/no-pie"
}

@test "direct: a pointer to PMIx_Get in initialised data, writable or not" {
    for program in in-data in-relro; do
        run -0 grep -w PMIx_Get <(readelf --wide --relocs "$DIRECT/$program")
        [[ ${#lines[@]} = 1 && $output =~ R_X86_64_64|R_AARCH64_ABS64 ]]
        expect_no_system_call "$DIRECT/$program"
    done
}

@test "direct: a library opened before or after PMIx_Init" {
    for moment in before after; do
        for binding in lazy now; do
            expect_no_system_call "$DIRECT/loader" "$moment" "$binding" "$DIRECT/gets.so"
        done
    done
}

@test "direct: the same gets are killed under hash, and with the direct get off" {
    local killed=$((128 + $(kill -l SYS)))
    PMIX_MCA_gds="hash" run "-$killed" "${JOB[@]}" "$DIRECT/lazy"
    PMIX_MCA_gds_shmstore_direct_get=0 run "-$killed" "${JOB[@]}" "$DIRECT/lazy"
}

@test "direct: a profiler keeps its calls, and those that it passes on are direct" {
    run -0 "${JOB[@]}" env LD_PRELOAD="$DIRECT/profiler.so" PMIX_MCA_gds_base_verbose=1 \
        "$BUILD/tests/host/hello" collect
    [ "$(grep -c 'profiled 4$' <<<"$output")" = 4 ]
    [ "$(grep -cE 'shmstore: job:[0-3]: [1-9][0-9]* gets were direct' <<<"$output")" = 4 ]
}
