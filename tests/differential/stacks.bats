#!/usr/bin/env bats
# Ranks on conda-forge's releases of PMIx, against each release's own hash.

# bats file_tags=sweep

load ../common
load ../mpi/jobs

STACKS="$BUILD/stacks"

setup() {
    [ -e "$STACKS/complete" ] || skip "needs conda-forge's MPI stacks: make stacks, with micromamba"
}

# passes_on RELEASE SEED: every script.
passes_on() {
    run -0 "$BATS_TEST_DIRNAME/run" --stack "$STACKS/opt/pmix-$1" "$2"
    expect_reports 10 '^[0-9]{3,} gets, 0 wrong$'
}

@test "differential: ranks on Open MPI 4.1.1's embedded PMIx" { passes_on 3.2.3 1; }
@test "differential: ranks on Open MPI 4.1.6's embedded PMIx" { passes_on 3.2 0; }
@test "differential: ranks on PMIx 5.0.2" { passes_on 5.0.2 0; }
@test "differential: ranks on PMIx 5.0.6" { passes_on 5.0.6 1; }
@test "differential: ranks on PMIx 5.0.8" { passes_on 5.0.8 0; }
@test "differential: ranks on PMIx 6.0" { passes_on 6.0 1; }
@test "differential: ranks on PMIx 6.1" { passes_on 6.1 0; }
