#!/usr/bin/env bats
# A job that a rank of another job starts inherits that rank's environment.

load ../common

@test "nested: a rank whose own server lacks shmstore leaves the outer job's segment alone" {
    local launch=("$BUILD/tests/host/launch" --ranks 1 --)
    # Both jobs have the same name, so the outer server would hand its segment over.
    PMIX_MCA_gds=shmstore run -0 "${launch[@]}" env PMIX_MCA_gds="hash" "${launch[@]}" \
        env PMIX_MCA_gds=shmstore "$BUILD/tests/host/hello"
    [[ "${lines[0]}" == "shmstore: job job: no rank has a segment: the server does not run shmstore;"* ]]
    [ "${lines[1]}" = "job:0 sees node0" ]
}
