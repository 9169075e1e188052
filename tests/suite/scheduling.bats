#!/usr/bin/env bats
# Which tests tests/run starts, and when.
# shellcheck disable=SC2016 # the samples' shells expand these

load ../common

setup() {
    SAMPLE="$BATS_TEST_TMPDIR/sample.bats"
    printf '%s\n' '@test "short" { :; }' '# bats test_tags=sweep' '@test "long" { :; }' >"$SAMPLE"
}

# run_tests STATUS ARGUMENT...
run_tests() {
    run "-$1" env -i PATH="${PATH#"$BATS_LIBEXEC:"}" TEST_JOBS=2 "$SOURCE/tests/run" "${@:2}"
}

# expect_run NAMES ARGUMENT...
expect_run() {
    run_tests 0 "${@:2}"
    [ "$(awk '$1 == "ok" { print $3 }' <<<"$output" | xargs)" = "$1" ]
}

@test "tests/run: a named file runs whole, and the two options split it" {
    expect_run "short long" "$SAMPLE"
    expect_run short --no-sweeps "$SAMPLE"
    expect_run long --only-sweeps "$SAMPLE"
}

# meeting NAME OTHER: a file whose test passes only while the other one's runs too.
meeting() {
    printf '@test "%s" { touch %q; timeout 60 sh -c %q - %q; }\n' "$1" "$BATS_TEST_TMPDIR/$1" \
        'until [ -e "$1" ]; do sleep 0.1; done' "$BATS_TEST_TMPDIR/$2" >"$BATS_TEST_TMPDIR/$1.bats"
}

@test "tests/run: two files run at a time, and one that must be alone comes after them" {
    meeting second third
    meeting third second
    printf '%s\n' '# bats file_tags=alone' '@test "first" { :; }' >"$BATS_TEST_TMPDIR/first.bats"
    run_tests 0 "$BATS_TEST_TMPDIR"/{first,second,third}.bats
    [[ "${lines[2]}" == "ok 3 first "* && "${lines[3]}" == "3 passed, 0 failed" ]]
}

@test "tests/run: a file that bats cannot run, and a missing one, fail the whole" {
    echo 'if' >"$BATS_TEST_TMPDIR/broken.bats"
    echo '@test "never" { :; }' >>"$BATS_TEST_TMPDIR/broken.bats"
    run_tests 1 "$SAMPLE" "$BATS_TEST_TMPDIR/broken.bats"
    [ "${lines[-1]}" = "2 passed, 1 failed" ]
    run_tests 1 "$SAMPLE" "$BATS_TEST_TMPDIR/missing.bats"
}
