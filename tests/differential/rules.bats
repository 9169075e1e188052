#!/usr/bin/env bats
# The judge by itself, on short transcripts that rule_cases.py makes up.

load ../common

@test "judge: each rule admits its answer, and rejects the wrong ones next to it" {
    run -0 "$BATS_TEST_DIRNAME/try-rules"
}

@test "judge: a rule cannot be added without such a case" {
    cp "$BATS_TEST_DIRNAME"/{*.py,try-rules} "$BATS_TEST_TMPDIR"
    echo 'RULES["new"] = (lambda question: set(),)' >>"$BATS_TEST_TMPDIR/rules.py"
    run -1 "$BATS_TEST_TMPDIR/try-rules"
    [ "${lines[0]}" = "new has no case for <lambda>." ]
}
