#!/usr/bin/env bats
# Several gets of one rank wait for the server at once. hash is no control here: from PMIx 5.0 to
# 6.1 it hangs in these tests, because libpmix reads a request that it has freed.

load faults

# waits STEP...: freed memory is overwritten at once, so that no use of it goes unnoticed.
waits() {
    PMIX_MCA_gds=shmstore job launch --nodes 2 --ranks 4 --deadline 30 -- \
        env MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0 rank "$@"
}

@test "threads: eight of them wait for a direct modex, with and without direct gets" {
    for direct_get in 1 0; do
        PMIX_MCA_gds_shmstore_direct_get=$direct_get waits numbers in-threads exchange=64
        lines_like 8 "ranks read: segment"
    done
}

@test "threads: so do non-blocking gets" {
    waits numbers in-callbacks exchange=64
    lines_like 8 "ranks read: segment"
}

@test "threads: they read their values again after a fallback" {
    PMIX_MCA_gds_shmstore_max_size=1M waits numbers exchange=64 in-threads overwrite=400000 \
        in-threads in-callbacks store
    lines_like 8 "ranks read: segment"
    lines_like 8 "store hash"
}

@test "threads: one that waits for a key holds up no other" {
    waits overtake exchange=64
    lines_like 8 "ranks read: segment"
}
