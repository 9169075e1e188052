#!/usr/bin/env bats
# Spin explores every run of publication.pml.

load ../common

setup() {
    command -v spin >/dev/null || skip "needs spin"
    cd "$BATS_TEST_TMPDIR" || return
}

verify() {
    cp "$SOURCE/tests/model/publication.pml" .
    spin -DFAULT="$1" -a publication.pml && cc -w -DSAFETY -o pan pan.c && ./pan -w20
}

@test "model: readers get whole, current values and never wait, wherever the writer dies" {
    run -0 verify 0
    [[ $output == *"errors: 0"* && $output != *"Search not completed"* ]]
    [[ $output != *"max search depth too small"* ]]
    [[ $output =~ "unreached in proctype reader"[[:space:]]+"(0 of" ]]
}

# bats test_tags=sweep
@test "model: it fails without any one barrier" {
    for fault in {SLOT,ROW,STATE}_{RELEASE,ACQUIRE}; do
        run -0 verify "$fault"
        [[ $output == *"assertion violated"*"errors: 1"* ]]
    done
}

@test "model: it fails if the writer takes its steps in another order" {
    for fault in SUPERSEDE_BEFORE_POST REPLY_BEFORE_ABANDON; do
        run -0 verify "$fault"
        [[ $output == *"assertion violated"*"errors: 1"* ]]
    done
}
