#!/usr/bin/env bats
# The plugin's parameters, as people type them.

load ../common

setup() {
    export PMIX_MCA_gds=shmstore
}

# Leaves in $output what shmstore said in a job of one rank.
job_says() {
    run -0 env "$@" PMIX_MCA_gds_base_verbose=1 \
        "$BUILD/tests/host/launch" --ranks 1 -- "$BUILD/tests/host/hello" collect
    output="$(grep -o 'shmstore: .*' <<<"$output" | grep -v 'components_\|mca: base' |
        grep -vxF 'shmstore: job job is registered directly')"
}

@test "parameters: pmix_info lists each with its help" {
    local pmix_info
    pmix_info="$(PATH="$(pkg-config --variable=prefix pmix)/bin:$PATH" command -v pmix_info)"
    run -0 "$pmix_info" --parsable --all
    for name in enable quiet verbose trace direct_get topology numa replica_budget max_size io_uring \
        log; do
        grep -qE "gds_shmstore_$name:help:.{20}" <<<"$output"
    done
}

@test "parameters: any letter case and spaces are understood" {
    job_says PMIX_MCA_gds_shmstore_{direct_get=' Off ',numa=' InterLeave',io_uring=ON} \
        PMIX_MCA_gds_shmstore_{max_size='1.5 g',replica_budget=64MiB}
    [[ "$output" == "shmstore: job:0: 0 gets were direct, 0 went to libpmix" ]]
}

@test "parameters: a bad value is named in one line, and the default holds" {
    for name in enable quiet verbose trace direct_get topology numa replica_budget max_size \
        io_uring; do
        job_says "PMIX_MCA_gds_shmstore_$name=so"$'\n'"me"
        [ "$(wc -l <<<"$output")" = 2 ]
        [[ "$output" == *"shmstore: PMIX_MCA_gds_shmstore_$name is 'so?me', but must be "* ]]
        [[ "$output" =~ job:0:\ [1-9][0-9]*\ gets\ were\ direct ]]
    done
}

@test "parameters: a process that no server has started is silent, but says why if asked" {
    run "$BUILD/tests/host/hello"
    [[ "$output" != *shmstore* ]]
    PMIX_MCA_gds_base_verbose=1 run "$BUILD/tests/host/hello"
    [[ "$output" == *"shmstore: this process has no segment: no server has started this process"* ]]
}

@test "parameters: verbose gives our lines without libpmix's" {
    PMIX_MCA_gds_shmstore_verbose=on run -0 --separate-stderr \
        "$BUILD/tests/host/launch" --ranks 1 -- "$BUILD/tests/host/hello" collect
    # shellcheck disable=SC2154 # `run` sets it
    [ "${#stderr_lines[@]}" = 2 ]
    [ "${stderr_lines[0]}" = "shmstore: job job is registered directly" ]
    [[ "${stderr_lines[1]}" =~ ^shmstore:\ job:0:\ [1-9][0-9]*\ gets\ were\ direct,\ 0\ went\ to\ libpmix$ ]]
}

@test "parameters: enable switches a server on, and PMIX_MCA_gds=hash switches it off again" {
    local job=("$BUILD/tests/host/launch" --ranks 1 -- "$BUILD/tests/host/hello" collect)
    unset PMIX_MCA_gds
    export PMIX_MCA_gds_shmstore_verbose=1
    run -0 "${job[@]}"
    [ "$output" = "job:0 sees node0" ]
    PMIX_MCA_gds_shmstore_enable=" True" run -0 "${job[@]}"
    [[ "$output" =~ [1-9][0-9]*\ gets\ were\ direct ]]
    PMIX_MCA_gds_shmstore_enable=1 PMIX_MCA_gds="hash" run -0 "${job[@]}"
    [ "$output" = "job:0 sees node0" ]
    PMIX_MCA_gds_shmstore_enable=ture run -0 "${job[@]}"
    [[ "${lines[0]}" == "shmstore: PMIX_MCA_gds_shmstore_enable is 'ture', but must be "* ]]
    [ "${#lines[@]}" = 2 ]
}
