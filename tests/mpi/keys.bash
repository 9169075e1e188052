# Launches all-keys under hash and under shmstore, and compares every answer. Needs jobs.bash.
# shellcheck shell=bash disable=SC2154 # `run` sets $output

# Every key that this PMIx has a name for.
standard_keys() {
    sed -nE 's/^#define +PMIX_[A-Z0-9_]+ +"([^"]+)".*/\1/p' \
        "$(pkg-config --variable=includedir pmix)"/pmix_{common,deprecated}.h
}

# collect_keys FOLDER RANKS FUNCTION: `FUNCTION STORE` launches all-keys under count-gets, with
# FOLDER/answers. A job's command line is among its keys, so it is the same both times.
collect_keys() {
    local store
    for store in hash shmstore; do
        install -d -m 777 "$1/answers"
        standard_keys | install -m 644 /dev/stdin "$1/answers/keys"
        launch "$3" "$store"
        expect_reports "$2" "^$store [0-9]+/$2 "
        mv "$1/answers" "$BATS_TEST_TMPDIR/$store"
    done
    expect_direct_gets "$2"
}

# compare_keys [OPTION] LAUNCHER
compare_keys() {
    run -0 "$SOURCE/tests/mpi/compare-keys" "$@" "$BATS_TEST_TMPDIR"/{hash,shmstore}
    [[ "$output" =~ ^[0-9]{4,}\ values\ of\ [2-9][0-9]\ keys ]]
}
