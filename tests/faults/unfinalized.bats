#!/usr/bin/env bats
# Ranks that end without PMIx_Finalize, as after MPI_Abort or a time limit.
# shellcheck disable=SC2016 # the ranks' shells expand these variables

# The command would find other tests' servers.
# bats file_tags=alone

load faults

@test "unfinalized: the job log and shmstore ls still count them" {
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_log=$STAGE/jobs.log job launch --ranks 3 -- sh -c '
        rank exchange=64 exit; sleep 0.5
        [ $PMIX_RANK != 0 ] || "$BUILD/bin/shmstore" ls --json >listed'
    lines_like 3 "ranks read: segment"
    jq -e '.local_ranks == 3 and .attached == 3' jobs.log
    jq -e '[.. | objects | select(.nspace == "job")] | length == 1 and .[0].local_ranks == 3' listed
}

@test "unfinalized: their later programs get the segment" {
    PMIX_MCA_gds=shmstore job launch -- sh -c '
        rank exchange=64 exit; sleep 0.5; rank store exit; sleep 0.5; rank store exit'
    lines_like 4 "store shmstore"
    [ -z "$stderr" ]
}
