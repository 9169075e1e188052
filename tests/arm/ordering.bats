#!/usr/bin/env bats
# qemu on x86-64 orders memory more strictly than an Arm processor, so no run can show a missing
# barrier. These tests read the instructions. The objects in obj/relaxed are their control.

load arm

setup() {
    require_arm_build
}

# instructions OBJECT [FUNCTION]: each after the function and the line that it was inlined from.
instructions() {
    aarch64-linux-gnu-objdump --disassemble${2:+="$2"} --line-numbers --no-show-raw-insn "$1" | awk '
        /^[a-z_0-9]+\(\):$/ { source_function = $1; sub(/\(.*/, "", source_function) }
        /^\// { line = $1; sub(/.*\//, "", line) }
        /^ +[0-9a-f]+:\t/ { $1 = ""; print source_function, line $0 }'
}

# expect_instruction REGEX: among the $code.
expect_instruction() {
    grep -qE "$1" <<<"$code" || {
        echo "missing: $1"
        return 1
    }
}

# Prints, for each DS_PUBLISH of the writer, whether the objects in that folder release there.
publishing_stores() {
    local place code
    code="$(instructions "$1/dstore/insert.o" && instructions "$1/dstore/writer.o")"
    (cd "$SOURCE/dstore" && grep -n 'DS_PUBLISH(' -- *.c) | cut -d: -f1,2 | while read -r place; do
        if expect_instruction " $place stlr[bh]? "; then echo "releases: $place"; fi
    done
}

# These load the state, the dictionary, a directory, a row and a slot.
SEGMENT_LOADS=(ds_segment_state ds_find_key ds_find_directory ds_map_of_row ds_slot_at)

@test "arm: every store that publishes is a release store" {
    run -0 publishing_stores "$BUILD/obj"
    [[ $output == *"releases: insert.c"*"releases: writer.c"* && $output != *missing* ]]

    run -0 publishing_stores "$BUILD/obj/relaxed"
    [[ $output == *missing* && $output != *releases* ]]
}

@test "arm: a direct get follows every link of the segment with an acquire load" {
    local load
    for load in "${SEGMENT_LOADS[@]}"; do
        code="$(instructions "$BUILD/obj/client_glue/direct_get.o" direct_get)"
        expect_instruction "^$load \S+ (ldar|ldapr) "
        code="$(instructions "$BUILD/obj/relaxed/client_glue/direct_get.o" direct_get)"
        expect_instruction "^$load "
        run ! expect_instruction "^$load \S+ (ldar|ldapr) "
    done
}

# An ldar cannot pass an earlier release store, but an ldapr can. So the pair needs no dmb, and the
# load of the mapping must be an ldar.
ANNOUNCEMENT=(
    '^ds_epoch_enter \S+ (swpal |bl .*<__aarch64_swp8_acq_rel>)'
    '^ds_reader_live \S+ ldar '
    '^ds_epoch_leave \S+ stlr '
)

@test "arm: a reader's epoch is announced before it loads the mapping, and withdrawn with release" {
    local step
    for step in "${ANNOUNCEMENT[@]}"; do
        code="$(instructions "$BUILD/obj/client_glue/direct_get.o" direct_get)"
        expect_instruction "$step"
        code="$(instructions "$BUILD/obj/relaxed/client_glue/direct_get.o" direct_get)"
        run ! expect_instruction "$step"
    done

    # The helper has one way for processors with atomic instructions, and one for those without.
    code="$(instructions "$RANK_SIDE" __aarch64_swp8_acq_rel)"
    expect_instruction ' swpal '
    expect_instruction ' ldaxr '
    expect_instruction ' stlxr '
}

@test "arm: a retirer unlinks and advances the epoch before it loads the announcements" {
    code="$(instructions "$BUILD/obj/dstore/reader.o" && instructions "$BUILD/obj/dstore/epoch.o")"
    expect_instruction '^ds_reader_follow \S+ (casal |bl .*<__aarch64_cas8_acq_rel>)'
    expect_instruction '^ds_reader_drop \S+ (swpal |bl .*<__aarch64_swp8_acq_rel>)'
    expect_instruction '^ds_epoch_retire \S+ (ldaddal |bl .*<__aarch64_ldadd8_acq_rel>)'
    local line
    line="$(grep -n 'atomic_load(&thread->epoch)' "$SOURCE/dstore/epoch.c" | cut -d: -f1)"
    expect_instruction " epoch.c:$line ldar "
}
