#!/usr/bin/env bats
# Short, seeded runs of libFuzzer under ASan and UBSan. FUZZ_RUNS=N makes them longer.

load ../common

setup() {
    command -v clang >/dev/null || skip "needs clang and its libFuzzer"
    cd "$BATS_TEST_TMPDIR" || return
}

# fuzz TARGET SOURCE...: a header under the current folder takes the place of the real one.
fuzz() {
    local target=$1 runs=${FUZZ_RUNS:-200000} sources=("${@:2}") pmix
    read -ra pmix <<<"$(pkg-config --cflags pmix) -I$(pkg-config --variable=includedir pmix)/pmix/src/include"
    clang -std=gnu11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
        -D_GNU_SOURCE -I. -I"$SOURCE" "${pmix[@]}" -o fuzzer \
        "$SOURCE/tests/fuzz/$target.c" "${sources[@]/#/$SOURCE/}" || return
    mkdir corpus
    "$BUILD/tests/fuzz/sample" "$target" >corpus/sample || return
    setarch -R ./fuzzer -seed=1 -runs="$runs" -max_len=4096 -timeout=60 -verbosity=0 \
        -print_final_stats=1 corpus
}

# bats test_tags=sweep
@test "fuzz: a corrupt segment causes no crash and no endless loop" {
    run -0 fuzz segment dstore/{lookup,walk}.c
    [[ $output =~ new_units_added:\ +[1-9][0-9] ]]
}

# bats test_tags=sweep
@test "fuzz: the segment's fuzzer finds a bounds check that is one unit too lax" {
    mkdir dstore
    sed 's/tail <= segment.size;/tail <= segment.size + DS_UNIT;/' "$SOURCE/dstore/lookup.h" \
        >dstore/lookup.h
    run ! fuzz segment dstore/{lookup,walk}.c
    [[ $output == *heap-buffer-overflow* ]]
}

@test "fuzz: the socket's parser accepts only well-formed requests" {
    run -0 fuzz request dstore/{handover,descriptor,error}.c
    [[ $output =~ new_units_added:\ +[1-9] ]]
}

@test "fuzz: malformed fence data gives no crash, no endless loop and no half of a value" {
    run -0 fuzz fence adapter/fence_parser.c
    [[ $output =~ new_units_added:\ +[1-9][0-9] ]]
}

# bats test_tags=sweep
@test "fuzz: the fence's fuzzer finds a bounds check that is one byte too lax" {
    sed 's/if (size > (uint64_t)(wire->end - wire->next))/if (size > 1 + (uint64_t)(wire->end - wire->next))/' \
        "$SOURCE/adapter/fence_parser.c" >lax.c
    run ! fuzz fence "$(realpath --relative-to="$SOURCE" lax.c)"
    [[ $output == *heap-buffer-overflow* ]]
}

# bats test_tags=sweep
@test "fuzz: a corrupt column causes no crash" {
    run -0 fuzz column adapter/column.c
    [[ $output =~ new_units_added:\ +[1-9] ]]
}
