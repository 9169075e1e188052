#!/usr/bin/env bats
# The job log, and the ways in which it can fail.
# shellcheck disable=SC2016,SC2030,SC2031 # the ranks' shells expand variables; exports last a test

load faults

logged() {
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_log=$1 job "${@:2}"
}

own_version() {
    "$BUILD/bin/shmstore" --version | grep -oP '^shmstore \K[0-9.]+'
}

libpmix_file() {
    realpath "$(pkg-config --variable=libdir pmix)/libpmix.so.2"
}

WITH_SYSLOG=(unshare --mount "$SOURCE/tests/faults/with-syslog")

# survives CAUSE LOG COMMAND...: the job is served, and one line says why the log lacks it.
survives() {
    logged "${@:2}" launch -- rank exchange=64
    lines_like 2 "ranks read: segment"
    PMIX_MCA_gds=shmstore complaints 1 "cannot write to the job log .*: $1"
}

@test "log: each node leaves one line for a job, with its counts" {
    TZ=XYZ-9 logged " $STAGE/jobs.log " launch --nodes 2 --ranks 3 -- sh -c '
        case $PMIX_RANK in 0) set -- env PMIX_MCA_gds=hash ;; 1) set -- forbid recvmsg ;; esac
        exec "$@" rank exchange=100000'
    [ "$(wc -l <jobs.log)" = 2 ]
    jq -es --argjson uid "$UID" --arg pmix "$PMIX_RELEASE" --arg version "$(own_version)" \
        --arg library "$(libpmix_file)" 'sort_by(.host) |
        map([.nspace, .host, .uid, .ranks, .local_ranks, .replicas]) ==
            [["job", "node0", $uid, 6, 3, 1], ["job", "node1", $uid, 6, 3, 1]] and
        map(.fallbacks) == [{no_plugin: 1, system: 1}, {}] and map(.attached) == [2, 3] and
        all(.registration == "direct" and .registration_reason == null) and
        all((.time | fromdate) - now | fabs < 600) and all(.pmix == $pmix and .version == $version) and
        map(.unserved | sort_by(.cause) | map([.ranks, .cause, .pmix, .library, .reason])) ==
            [[[1, "no_plugin", $pmix, $library, "switched_off"], [1, "system", $pmix, $library, null]], []] and
        all(.segment_bytes > 600000 and .registration_seconds > 0 and .fence_seconds > 0)' jobs.log
}

@test "log: a job that gives up its segment counts all its ranks under that cause" {
    PMIX_MCA_gds_shmstore_max_size=1M logged "$STAGE/jobs.log" launch -- \
        rank exchange=64 exchange=600000
    jq -e '.attached == 2 and .fallbacks == {max_size: 2} and
        (.unserved | map([.ranks, .cause, .library != null])) == [[2, "max_size", true]]' jobs.log
}

@test "log: a rank that lacks the loader is named by its library, also behind a shell" {
    install -D "$(libpmix_file)" "own pmix/libpmix.so.2"
    PMIX_MCA_gds_shmstore_enable=1 PMIX_MCA_gds_shmstore_log="$STAGE/jobs.log" run -0 \
        launch --ranks 3 -- sh -c '[ "$PMIX_RANK" = 0 ] || unset PMIX_MCA_mca_base_component_path
        LD_LIBRARY_PATH="$PWD/own pmix" "$BUILD/tests/setups/rank"; exit'
    jq -e '.unserved | map([.ranks, .library, .reason]) ==
        [[2, env.STAGE + "/own pmix/libpmix.so.2", "no_loader"]]' jobs.log

    # This one is no descendant of its server's.
    logged "$STAGE/apart.log" launch --ranks 1 -- sh -c 'PMIX_MCA_gds=hash setsid -f rank exchange=64 | cat'
    jq -e '.unserved | map([.ranks, .library, .reason]) == [[1, null, null]]' apart.log
}

# declined CAUSE DETAIL COMMAND...: each of two nodes logs the job, whose ranks notice nothing.
declined() {
    rm -f jobs.log
    PMIX_MCA_gds_shmstore_enable=1 PMIX_MCA_gds_shmstore_log="$STAGE/jobs.log" job "${@:3}" \
        launch --nodes 2 --ranks 3 -- sh -c 'echo "$PMIX_GDS_MODULE"; exec "$BUILD/tests/setups/rank"'
    lines_like 6 "([a-z]+[0-9]+,)*hash"
    lines_like 6 "client ./6 .* segment=no"
    jq -es --arg cause "$1" --arg detail "$2" --arg pmix "$PMIX_RELEASE" 'length == 2 and
        all([.nspace, .ranks, .local_ranks, .attached, .declined, .fallbacks, .pmix] ==
            ["job", 6, 3, 0, $cause, {($cause): 3}, $pmix] and (.detail | contains($detail)))' jobs.log
}

@test "log: a server that cannot run shmstore still leaves a record of each job, with the cause" {
    local own_build="shmstore/${PLUGIN_BUILD##*/}"
    declined system socket forbid epoll_create1
    if [ "$UID" = 0 ]; then
        chown 1234 "$own_build"
        declined untrusted "belongs to user 1234"
    fi
    rm "$own_build"
    declined no_build "none is installed"
    [ -z "$stderr" ]
    rm -r shmstore
    declined no_build "none is installed"
    "$BUILD/bin/shmstore" report --json jobs.log | jq -e --arg library "$(libpmix_file)" '
        .served_records == 0 and (.unserved | map([.ranks, .library])) == [[6, $library]]'

    rm jobs.log
    logged "$STAGE/jobs.log" launch -- true
    [ ! -e jobs.log ]
}

@test "log: a server on a series of PMIx that is not known leaves one record" {
    mkdir later
    LC_ALL=C sed "s/OpenPMIx $PMIX_MAJOR\./OpenPMIx 9./" "$(libpmix_file)" >later/libpmix.so.2
    logged "$STAGE/jobs.log" env LD_LIBRARY_PATH="$STAGE/later" launch -- rank exchange=64
    "$BUILD/bin/shmstore" report --json jobs.log | jq -e '.records == 1 and .served_records == 0 and
        (.unserved[0] | .cause == "no_build" and (.pmix | startswith("9.")))'
}

@test "log: a site's setting prints nothing, whatever is wrong with it, and syslog gets the record" {
    require_root "mounts a /dev of its own"
    mkdir etc
    install -m 644 /dev/null roots.log
    export PMIX_MCA_gds=shmstore PMIX_SYSCONFDIR="$STAGE/etc" PMIX_SHMSTORE_ETC="$STAGE"
    for file in shmstore.conf etc/{shmstore,pmix-mca-params}.conf; do
        echo "gds_shmstore_log = jobs.log" >"$file"
        served 2 launch -- rank exchange=64
        echo "gds_shmstore_log = $STAGE/missing/jobs.log" >"$file"
        served 2 "${WITH_SYSLOG[@]}" launch -- rank exchange=64
        [[ "$(<syslog)" == *"cannot write to the job log"*"No such file"*'"attached":2'* ]]
        rm "$file"
    done
    PMIX_MCA_gds_shmstore_log="$STAGE/roots.log" served 2 "${WITH_SYSLOG[@]}" \
        setpriv --reuid 1234 --regid 1234 --clear-groups launch -- rank exchange=64
    grep -oP 'shmstore: \K.*' syslog | jq -e '.uid == 1234'
}

@test "log: it is off by default, and a relative path is refused" {
    PMIX_MCA_gds=shmstore served 2 launch -- rank exchange=64
    logged jobs.log launch -- rank exchange=64
    PMIX_MCA_gds=shmstore complaints 1 "must be an absolute path, syslog or off"
    [ -z "$(find . -name '*.log')" ]
}

@test "log: the lines of many servers stay whole, and a namespace's name stays text" {
    local name=$'a"b\\c\n\e[0m\xff}'
    logged "$STAGE/jobs.log" launch --nodes 12 --ranks 1 --nspace "$name" -- rank exchange=64
    [ "$(wc -l <jobs.log)" = 12 ]
    jq -es 'length == 12 and all(.nspace == "a\"b\\c\n\u001b[0m\u00ff}")' jobs.log
}

@test "log: a missing folder, a pipe and the file size limit do not harm the job" {
    survives "No such file" "$STAGE/missing/jobs.log"
    mkfifo pipe
    survives "No such device" "$STAGE/pipe"
    truncate --size=20M large.log
    survives "File too large" "$STAGE/large.log" prlimit --fsize=10000000
}

@test "log: a full disk does not harm the job" {
    require_root "mounts a tmpfs"
    mkdir disk
    survives "No space left" "$STAGE/disk/jobs.log" unshare --mount sh -c '
        mount -t tmpfs -o size=4k none disk && head -c 4096 /dev/zero >disk/fill && exec "$@"' -
}

@test "log: a log that hangs does not hold the job up" {
    survives "it is too slow" "$STAGE/jobs.log" env LD_PRELOAD="$STAGE/bin/hanging_log.so"
}

@test "log: a root server follows no link" {
    require_root "is about root's files"
    mkdir real && touch real/precious
    ln -s real folder && ln -s real/precious soft.log && ln real/precious hard.log
    survives "a root server follows no symbolic link" "$STAGE/soft.log"
    survives "a root server follows no symbolic link" "$STAGE/folder/jobs.log"
    survives "it is not a plain file" "$STAGE/hard.log"
    [ "$(find real -type f -size +0)" = "" ]
}

@test "log: a root server writes to no log that a user has made, or can replace" {
    require_root "is about root's files"
    install -o 1234 -m 666 /dev/null planted.log
    survives "$STAGE/planted.log belongs to user 1234; .* or syslog" "$STAGE/planted.log"
    install -d -o 1234 theirs
    install -d -m 775 group
    install -d -m 757 open
    mkdir {theirs,group,open}/roots
    survives "$STAGE/theirs belongs to user 1234" "$STAGE/theirs/roots/jobs.log"
    survives "$STAGE/group is writable for its group" "$STAGE/group/jobs.log"
    survives "$STAGE/open is writable for all" "$STAGE/open/roots/jobs.log"
    [ "$(find . -name '*.log' -printf '%p %s')" = "./planted.log 0" ]
}

@test "log: root and users can share a file of root's, and users any file that they can write" {
    require_root "changes the user"
    local as_user=(setpriv --reuid 1234 --regid 1234 --clear-groups)
    export PMIX_MCA_gds=shmstore
    install -m 666 /dev/null roots.log
    PMIX_MCA_gds_shmstore_log="$STAGE/roots.log" served 2 launch -- rank exchange=64
    PMIX_MCA_gds_shmstore_log="$STAGE/roots.log" served 2 "${as_user[@]}" launch -- rank exchange=64
    jq -es 'map(.uid) == [0, 1234]' roots.log
    install -d -o 4321 -m 777 theirs
    install -o 4321 -m 666 /dev/null theirs/jobs.log
    PMIX_MCA_gds_shmstore_log="$STAGE/theirs/jobs.log" served 2 "${as_user[@]}" launch -- \
        rank exchange=64
    jq -e '.attached == 2' theirs/jobs.log
}

@test "log: a root server writes to a log of the owner of libpmix" {
    require_root "is about root's files"
    install -D -o 1234 "$(pkg-config --variable=libdir pmix)/libpmix.so.2" pmix/libpmix.so.2
    install -o 1234 -m 644 /dev/null jobs.log
    PMIX_MCA_gds=shmstore PMIX_MCA_gds_shmstore_log="$STAGE/jobs.log" \
        served 2 env LD_LIBRARY_PATH="$STAGE/pmix" launch -- rank exchange=64
    jq -e '.attached == 2' jobs.log
}

@test "log: a root server that acts as a user leaves no log of that user's" {
    require_root "changes the user"
    survives "No such file" "$STAGE/jobs.log" \
        env UIDS="1234 1234 0" LD_PRELOAD="$BUILD/tests/tools/set_uids.so"
    [ ! -e jobs.log ]
}

@test "log: syslog gets the line" {
    require_root "mounts a /dev of its own"
    logged SysLog "${WITH_SYSLOG[@]}" launch -- rank exchange=64
    grep -oP 'shmstore: \K\{.*' syslog | jq -e '.attached == 2'
}

@test "log: a syslog daemon that has stalled does not hold the job up" {
    require_root "mounts a /dev of its own"
    STALLED=1 survives "it is too slow" syslog "${WITH_SYSLOG[@]}"
}
