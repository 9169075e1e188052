#!/usr/bin/env bats
# Cases in which other shared stores have given wrong, stale or missing values.

load faults

ALL_NEW=nnnnnnnnnnnn

# spoil ARGUMENT...: leaves spoilt_fence's lines for each store in under.STORE. Under
# shmstore no job may crash or lose its segment.
spoil() {
    PMIX_MCA_gds="hash" job spoilt_fence "$@"
    echo "$output" >under.hash
    PMIX_MCA_gds=shmstore job spoilt_fence "$@"
    echo "$output" >under.shmstore
    paste under.hash under.shmstore
    [ "$(grep -c segment under.hash)" = 0 ]
    [ "$(grep -vc segment under.shmstore)" = 0 ]
}

# no_worse_than_hash ARGUMENT...: wherever hash survives, the statuses are the same, and each value
# that is new under hash is new.
no_worse_than_hash() {
    spoil "$@"
    awk 'NR == FNR { statuses[$1] = $2; values[$1] = $3; next }
        statuses[$1] == "crashed" { next }
        { pattern = values[$1]; gsub(/[^n]/, ".", pattern) }
        $2 != statuses[$1] || $3 !~ pattern { print "worse:", $0; worse = 1 }
        END { exit worse }' under.hash under.shmstore
}

@test "values: ranks put the same keys in different orders" {
    both served 6 launch --nodes 3 -- rank orders=64
}

@test "values: an overwrite after a group is constructed" {
    both served 4 launch --nodes 2 -- rank exchange=64 group=64 exchange=64
}

@test "values: a get before and after the remote commit" {
    check() {
        served 4 launch --nodes 2 --modex-log "asked.$PMIX_MCA_gds" -- rank direct=64 exchange=64
        grep "node0 job 3" "asked.$PMIX_MCA_gds"
    }
    both check
}

@test "values: node, app and session keys" {
    both served 4 launch --nodes 2 -- rank realms exchange=64 realms
}

@test "values: the gets that these tests check are direct" {
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_base_verbose=1 job launch --nodes 2 -- \
        rank exchange=64 exchange=500000
    [ "$(grep -cE '^shmstore: job:.: (1[6-9]|[2-9][0-9]) gets were direct' <<<"$stderr")" = 4 ]
}

@test "values: what follows an empty part in a fence is current, also behind a damaged part" {
    for second in eoab oeab oaeb eoaeeb oejab ejoajb eoabj; do
        spoil eoab "$second"
        [ "$(cut -d' ' -f2,3 under.hash)" = "0,0 $ALL_NEW" ]
        [ "$(cut -d' ' -f2,3 under.shmstore)" = "0,0 $ALL_NEW" ]
        [[ $second == *j* ]] || [ "$(grep -c asked under.shmstore)" = 0 ]
    done
}

@test "values: a part that is damaged behind an empty one leaves no old value silently" {
    for damage in cut=2 cut=60 short=2 short=20 torn=20 raise=1 raise=8 lower=3 kind=7; do
        no_worse_than_hash eoab eoab "$damage"
    done
}

@test "values: damage behind the first empty part that a server meets fails no fence" {
    no_worse_than_hash o eoab short=20
    [ "$(cat under.shmstore)" = "20 0,0 $ALL_NEW segment asked" ]
}

@test "values: damaged fence data gives the status that it does under hash" {
    for damage in cut=1 cut=60 short=1 short=20 torn=20 raise=0 raise=8; do
        no_worse_than_hash oab oab "$damage"
    done
    no_worse_than_hash oab ojab
}

@test "values: a kind of part that the release does not define is left to libpmix" {
    no_worse_than_hash ab ab kind
    diff under.hash <(sed 's/ segment//' under.shmstore)
    ((PMIX_MAJOR < 7)) || grep -xE '7 -27,-27 O+' under.hash
}

@test "values: a segment that moves during a damaged fence loses no value" {
    export PADDING=400000
    spoil eoab eojab
    [ "$(cat under.shmstore)" = "0 0,0 $ALL_NEW segment asked" ]
    no_worse_than_hash oab oab torn=200000
    diff under.hash <(sed 's/ segment//' under.shmstore)
}

# bats test_tags=sweep
@test "values: fence data that is cut short at any byte is no worse than under hash" {
    for damage in cut short torn; do
        no_worse_than_hash oab oab "$damage"
    done
}

# bats test_tags=sweep
@test "values: fence data with any count, length or flag garbled is no worse than under hash" {
    no_worse_than_hash oab oab raise
    no_worse_than_hash oab oab lower
}

# bats test_tags=sweep
@test "values: no garbled count, length or flag behind an empty part leaves an old value silently" {
    no_worse_than_hash eoab eoab raise
    no_worse_than_hash eoab eoab lower
}

# What is left after a cut between two values of a rank is well-formed.
# bats test_tags=sweep
@test "values: no cut within an item behind an empty part leaves an old value silently" {
    no_worse_than_hash eoab eoab cut
    no_worse_than_hash eoab eoab short
    spoil eoab eoab torn
    [ "$(grep -vc " 0,0 $ALL_NEW" under.shmstore)" = 3 ]
}

@test "values: a server with another packing than the usual one stores a fence all the same" {
    PMIX_MCA_bfrops_base_default_type=2 both served 4 launch --nodes 2 -- \
        rank exchange=64 orders=64
}
