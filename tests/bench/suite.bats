#!/usr/bin/env bats
# `make bench`, on tiny jobs. Nothing here judges a real time.
# shellcheck disable=SC2016 # jq expands these

load ../common

SUITE="$SOURCE/bench/suite"

setup_file() {
    # launchers.bats has the other parts.
    PARTS="registration launch program scale topology io_uring gets shapes mpirun unserved peak
        operations" QUICK=1 \
        "$SUITE/run" "$BUILD" "$BATS_FILE_TMPDIR/results" >"$BATS_FILE_TMPDIR/tables"
}

setup() {
    cp -r "$BATS_FILE_TMPDIR/results" "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR" || return
}

# change PART FILTER
change() {
    jq "$2" "$BATS_FILE_TMPDIR/results/part-$1.json" >"results/part-$1.json"
}

@test "make bench: every table of the manual's page is filled in, with no gap" {
    sed '/^<!-- [a-z_]* -->$/!d' "$SOURCE/docs/benchmarks.md" >page.md
    run -0 "$SUITE/report" --page page.md results
    [ "$output" = "$(cat "$BATS_FILE_TMPDIR/tables")" ]
    [[ "$output" == *"plain array | at most 1.3 | "* && "$output" != *"| - |"* ]]
    [ "$(grep -v '^<!--\|^$' page.md | sort)" = "$(grep . <<<"$output" | sort)" ]
}

@test "make bench: the plots have a panel for each release" {
    command -v gnuplot >/dev/null || skip "needs gnuplot"
    run -0 "$SUITE/report" --plots . results results
    [ "$(grep -c '>shmstore<' launch.svg)" = 2 ]
    [ "$(grep -c '>shmstore<' memory.svg)" = 2 ]
}

@test "make bench: a target is judged by the median of the pairs' ratios" {
    change launch '.runs.large |= [([10, 5], [30, 10], [80, 1]) as $ms |
        (.[0] | .fence_ms = $ms[0] | .init_ms = 7), (.[1] | .fence_ms = $ms[1] | .init_ms = 1)]'
    run -0 "$SUITE/report" results
    [[ "$output" == *"| at least 5 | **3.00, missed** |"* && "$output" == *"| at least 6 | 7.00 |"* ]]
}

@test "make bench: a repeated get may cost more on PMIx 7 than on other releases" {
    rm results/*
    change gets '.pmix = "7.0.0" | .runs.standard[1].over_floor.repeated = 1.8'
    run -0 "$SUITE/report" results
    [[ "$output" == *"| at most 1.7, or 1.9 on PMIx 7 | 1.80 |"* ]]
    change gets '.pmix = "5.0.7" | .runs.standard[1].over_floor.repeated = 1.8'
    run -0 "$SUITE/report" results
    [[ "$output" == *"| at most 1.7, or 1.9 on PMIx 7 | **1.80, missed** |"* ]]
}

@test "make bench: a page keeps the figures of the parts that were not run again" {
    sed '/^<!-- [a-z_]* -->$/!d' "$SOURCE/docs/benchmarks.md" >page.md
    run -0 "$SUITE/report" --page page.md results
    cp page.md before.md
    rm results/*
    change mpirun '.machine = "another" | .runs.mpirun[].mpi_init_ms = 4321'
    run -0 "$SUITE/report" --page page.md results
    [[ "$output" == *"'setting' stays"* ]]
    [ "$(diff before.md page.md | grep -c '^[<>]')" = 2 ]
    grep -q '^| `MPI_Init` in a real job.* | 4,321 | 4,321 |$' page.md
}

@test "make bench: a peer's failure leaves gaps, and shmstore's fails the report" {
    change launch '.runs.large[0].error = "too slow"'
    run -0 "$SUITE/report" results
    [[ "$output" == *"| - |"*"Failed: "*"in large"*"too slow" ]]
    change launch '.runs.large[1].error = "too slow"'
    run -1 "$SUITE/report" results
}

@test "make bench: ranks on the other stacks are served, and a rank's growth is judged" {
    [ -e "$BUILD/stacks/complete" ] ||
        skip "needs conda-forge's MPI stacks: make stacks, with micromamba"
    QUICK=1 PARTS=stacks run -0 "$SUITE/run" "$BUILD" stacks
    [[ "$output" == *"| libpmix 6.1, the large job | "* && "$output" != *"| - |"* ]]
    jq -e '.runs["pmix-3.2-large"] | all(.libpmix | startswith("3.2"))' stacks/part-stacks.json

    jq '.runs["pmix-6.0-small"][1].private_mib = 1 | .runs["pmix-6.0-large"][1].private_mib = 4' \
        stacks/part-stacks.json >results/part-stacks.json
    run -0 "$SUITE/report" results
    [[ "$output" == *"| at most 2 | **3.00, missed** |"* ]]
}

@test "make bench: the other stacks fail a build whose loader they do not find, or are left out" {
    mkdir -p build/lib
    ln -s "$BUILD"/{bin,bench} build
    QUICK=1 PARTS=stacks run -0 "$SUITE/run" build absent
    [[ "$output" == *"they need 'make stacks'"* ]]

    [ -e "$BUILD/stacks/complete" ] ||
        skip "needs conda-forge's MPI stacks: make stacks, with micromamba"
    ln -s "$BUILD/stacks" build
    ln -s "$BUILD/lib/pmix" build/lib
    QUICK=1 PARTS=stacks run -1 "$SUITE/run" build unserved
    [[ "$output" == *"Failed: shmstore in pmix-3.2-large"*"served by another store"* ]]
}

@test "make bench: a part runs alone, and a mistake in the settings is named" {
    QUICK=1 PARTS=Launch run -0 "$SUITE/run" "$BUILD" alone
    [ "$(ls alone)" = part-launch.json ]
    PARTS=fast run -2 "$SUITE/run" "$BUILD" alone
    [[ "$output" == *"there is no part 'fast', only registration, "* ]]
    PAIRS=many run -2 "$SUITE/run" "$BUILD" alone
    [[ "$output" == *"PAIRS must be a number"* ]]
}
