#!/usr/bin/env bats
# A machine with a single NUMA node pays nothing for placement. No guest is needed for that.

load ../common
load guest

@test "1 node: there is one replica and no call of mbind, whatever the setting" {
    require_mpi
    [ "$(cat /sys/devices/system/node/has_memory)" = 0 ] || skip "needs a one-node machine"
    for numa in auto replicate interleave; do
        PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_numa="$numa" launch bounded \
            strace -f --seccomp-bpf -qq -e trace=mbind,memfd_create -o "$BATS_TEST_TMPDIR/trace" \
            mpirun -n 2 --bind-to none "$BUILD/tests/numa/rank"
        expect_reports $((2 * ROUNDS)) '^\{"rank"'
        expect 'replicas == 1'
        grep -q 'memfd_create("shmstore' "$BATS_TEST_TMPDIR/trace"
        expect_lines 0 mbind "$(<"$BATS_TEST_TMPDIR/trace")"
    done
}
