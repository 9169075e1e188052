# Runs jobs of tests/faults/rank, first under hash and then under shmstore.
# shellcheck shell=bash

load ../common

# install_plugin FOLDER [BUILD [RANK_SIDE]]: puts the loader in FOLDER/plugin, with those files as
# its sides.
install_plugin() {
    install -D -m 755 -t "$1/plugin" "$PLUGIN"
    [ $# != 1 ] || return 0
    install -D -m 755 "$2" "$1/shmstore/${PLUGIN_BUILD##*/}"
    install -D -m 755 "${3:-$RANK_SIDE}" "$1/shmstore/rank.so"
}

# A folder that other users can enter, which the build folder and bats's own may not be.
setup() {
    STAGE="$(mktemp -d /tmp/faults.XXXXXX)"
    install -d -m 1777 "$STAGE" "$STAGE/tmp"
    install -d -m 755 "$STAGE"/{bin,empty}
    install -m 755 "$BUILD"/tests/faults/* "$BUILD/tests/host/launch" "$SOURCE/tests/faults/meet" \
        "$STAGE/bin"
    install_plugin "$STAGE" "$PLUGIN_BUILD"
    export STAGE HOME="$STAGE" PATH="$STAGE/bin:$PATH" TMPDIR="$STAGE/tmp"
    export PMIX_MCA_mca_base_component_path="$STAGE/plugin"
    export HWLOC_SYNTHETIC=pu:2 # discovering the machine is most of a short rank's time
    cd "$STAGE" || return
}

teardown() {
    rm -rf "$STAGE"
}

# both FUNCTION ARGUMENT...: calls it with each store selected.
both() {
    PMIX_MCA_gds="hash" "$@"
    PMIX_MCA_gds=shmstore "$@"
}

on_hash() {
    [ "$PMIX_MCA_gds" = hash ]
}

# job COMMAND...: runs a launcher, which must succeed.
job() {
    echo "under $PMIX_MCA_gds: $*"
    run -0 --separate-stderr "$@"
}

# lines_like COUNT PATTERN: that many lines of the job's output are just PATTERN.
lines_like() {
    [ "$(grep -cxE "$2" <<<"$output")" = "$1" ]
}

# ranks_read COUNT SOURCES [COUNT SOURCES]...: where the ranks found each exchange's values, as
# patterns. Under hash, all must say "hash".
ranks_read() {
    local total=0
    while (($# > 0)); do
        on_hash || lines_like "$1" "ranks read: $2"
        total=$((total + $1))
        shift 2
    done
    lines_like "$total" "ranks read:.*"
    ! on_hash || lines_like "$total" "ranks read:( hash)+"
}

# complaints COUNT [PATTERN]: stderr has that many lines, all of them ours, or none under hash.
complaints() {
    local expected=$1
    ! on_hash || expected=0
    [ "${#stderr_lines[@]}" = "$expected" ]
    [ "$(grep -cE "^shmstore: .*${2:-}" <<<"$stderr")" = "$expected" ]
}

# fallbacks NODES COUNT CAUSE: the server of each node says once that so many ranks use hash, and why.
fallbacks() {
    complaints "$1" "job [^ ]+ on node[0-9]+: $2 of [0-9]+ local ranks use hash: .*$3"
}

# served COUNT COMMAND...: that many ranks read everything from a segment, and stderr is empty.
served() {
    job "${@:2}"
    ranks_read "$1" "segment( segment)*"
    complaints 0
}

# A shell command that succeeds if its parent, the rank, holds no segment.
# shellcheck disable=SC2034
HOLDS_NOTHING='! { cat /proc/$PPID/maps; ls -l /proc/$PPID/fd 2>&1; } | grep memfd:shmstore'

# The job that lives through the others under `succession`.
# shellcheck disable=SC2034
RESIDENT='exec rank exchange=64 each="touch ready; until [ -e done ]; do sleep 0.1; done" exchange=64'
