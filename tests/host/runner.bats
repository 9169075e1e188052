#!/usr/bin/env bats
# tests/run itself, on a file of one test that is skipped.

load ../common

# run_skipping STATUS REASON
run_skipping() {
    printf '@test "sample" {\n    skip "%s"\n}\n' "$2" >"$BATS_TEST_TMPDIR/sample.bats"
    run "-$1" env -i PATH="${PATH#"$BATS_LIBEXEC:"}" CI="$CI" IN_SUITE_ROOT="${IN_SUITE_ROOT:-}" \
        "$SOURCE/tests/run" "$BATS_TEST_TMPDIR/sample.bats"
}

@test "tests/run: in CI, a skip that is not expected is a failure" {
    CI=true run_skipping 1 "needs a miracle"
    [ "${lines[-1]}" = "0 passed, 1 failed" ]
    CI='' run_skipping 0 "needs a miracle"
    [ "${lines[-1]}" = "0 passed, 0 failed, 1 skipped" ]
}

@test "tests/run: a skip that is expected in a suite's root is not expected on the host" {
    CI=true IN_SUITE_ROOT=1 run_skipping 0 "Slurm is not installed"
    CI=true IN_SUITE_ROOT='' run_skipping 1 "Slurm is not installed"
}
