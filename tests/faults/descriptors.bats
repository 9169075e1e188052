#!/usr/bin/env bats
# A server whose descriptors run short. What its launcher needs comes first.
# shellcheck disable=SC2016 # the ranks' shells expand these variables

# The command would find other tests' servers.
# bats file_tags=alone

load faults

# These ranks say that they are up, and go on once the lock on the file `gate` is released.
WAITING='command=exec rank exchange=64 each="touch up.$PMIX_NAMESPACE; flock -s -w 20 gate true" exchange=64'
BRIEF='command=exec rank exchange=64'
RELEASE='sh=flock -u 9'
COUNT='sh=echo descriptors $(ls /proc/$PPID/fd | wc -l)'

crowd_job() {
    rm -f up.*
    job sh -c 'exec 9>gate && flock 9 && exec crowd "$@"' - "$@"
}

# Sets `small` to the steps that start that many waiting jobs of one rank, numbered from FIRST on.
small_jobs() {
    local number
    small=("$WAITING")
    for ((number = $1; number < $1 + $2; number++)); do
        small+=(register=1 "start=$number" "await=up.job$number")
    done
}

@test "descriptors: a job that no rank here reads holds none, also after shmstore ls" {
    PMIX_MCA_gds=shmstore crowd_job "$COUNT" elsewhere=400 register=4 \
        "sh=$BUILD/bin/shmstore ls | grep ^job0" "$COUNT" "$BRIEF" start=0
    lines_like 4 "ranks read: segment"
    lines_like 2 "$(grep -m 1 ^descriptors <<<"$output")"
}

@test "descriptors: none are set aside for tools, which no launcher starts" {
    PMIX_MCA_gds=shmstore crowd_job limit=256 tools=100 register=4 "$BRIEF" start=0
    lines_like 4 "ranks read: segment"
}

@test "descriptors: later jobs leave room for ranks that have yet to be started" {
    check() {
        small_jobs 1 20
        crowd_job limit=256 register=36 "${small[@]}" \
            'command=exec rank exchange=64 exchange=64 each="touch up.$PMIX_NAMESPACE"' start=0 \
            await=up.job0 "$RELEASE"
        lines_like 56 "ranks read: .*"
        on_hash || grep -q "too few file descriptors left; raise ulimit -n" <<<"$stderr"
    }
    both check
}

@test "descriptors: running jobs give up their segments for a launch that needs the room" {
    check() {
        small_jobs 0 20
        crowd_job limit=256 "${small[@]}" register=32 \
            'command=exec rank exchange=64 each="touch up.$PMIX_NAMESPACE"' start=20 \
            await=up.job20 "$RELEASE"
        lines_like 52 "ranks read: .*"
        on_hash || grep -qx "ranks read: segment hash" <<<"$output"
    }
    both check
}

@test "descriptors: where the launcher leaves room for only some segments, a larger job has one" {
    small_jobs 0 20
    PMIX_MCA_gds=shmstore crowd_job limit=304 "${small[@]}" register=32 \
        'command=exec rank exchange=64 each="touch up.$PMIX_NAMESPACE"' start=20 \
        await=up.job20 "$RELEASE"
    lines_like 32 "ranks read: segment"
    grep -qx "ranks read: segment hash" <<<"$output"
    grep -qx "ranks read: segment segment" <<<"$output"
}

@test "descriptors: nothing is given up where that cannot help" {
    for ranks in 256 400 1500; do
        PMIX_MCA_gds=shmstore served 2 sh -c 'exec 9>gate && flock 9 && exec crowd "$@"' - \
            limit=1024 register=2 "$WAITING" start=0 await=up.job0 "register=$ranks" "$RELEASE"
        rm up.job0
    done
}

@test "descriptors: ranks that run without PMIx do not count as yet to be started" {
    PMIX_MCA_gds=shmstore crowd_job limit=256 register=40 'command=flock -s -w 20 gate true' start=0 \
        register=2 "$WAITING" start=1 await=up.job1 "$RELEASE"
    lines_like 2 "ranks read: segment segment"
}

@test "descriptors: the hand-over socket outlives a shortage" {
    # A peer knocks while the server can open nothing.
    PMIX_MCA_gds=shmstore crowd_job register=1 \
        'command=until [ -e short ]; do sleep 0.01; done; peer inspect >/dev/null & sleep 0.5; touch knocked; wait' \
        start=0 'sh=prlimit --pid $PPID --nofile=3: && touch short' await=knocked limit=1024 \
        register=2 "$BRIEF" start=1
    lines_like 2 "ranks read: segment"
    [ -z "$stderr" ]
}

@test "descriptors: a hand-over socket that fails for good is named as the cause" {
    PMIX_MCA_gds=shmstore job forbid accept4 launch -- rank exchange=64
    lines_like 2 "ranks read: hash"
    PMIX_MCA_gds=shmstore fallbacks 1 2 "accepting on the hand-over socket: Operation not permitted"
}
