# shellcheck shell=bash
# shellcheck disable=SC2154 # bats sets status and output

# passes SCRIPT SEED...: later tests of the file can read the reports.
passes() {
    run "$BATS_TEST_DIRNAME/run" --script "$@"
    echo "$output" >>"$BATS_FILE_TMPDIR/reports"
    [ "$status" = 0 ]
    [ "$(grep -cE '^[0-9]{3,} gets, 0 wrong$' <<<"$output")" = $(($# - 1)) ]
}
