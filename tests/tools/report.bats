#!/usr/bin/env bats
# `shmstore report`.
# shellcheck disable=SC2016,SC2154 # for jq to expand; run sets stderr

load tools

# record NSPACE RANKS LOCAL_RANKS ATTACHED [FALLBACKS]
record() {
    printf '{"nspace":"%s","host":"n1","uid":1000,"ranks":%s,"local_ranks":%s,"attached":%s,' "${@:1:4}"
    printf '"fallbacks":{%s},"segment_bytes":%s,"replicas":1,' "${5:-}" "$(($3 << 20))"
    printf '"registration_seconds":0.25,"fence_seconds":0.5}\n'
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    {
        record small 4 4 4
        record large 48 32 30 '"no_plugin":2'
        record large 48 16 16 '"max_size":16'
        record no-client 2 2 0
    } >log
}

@test "report: the shares served, the causes with their cures, and the largest jobs" {
    run -0 --separate-stderr shmstore report --json log
    holds '[.records, .served_records, .partly_served_records, .local_ranks, .served_ranks,
        .registration_seconds, .fence_seconds, .skipped_lines] == [4, 1, 1, 54, 34, 1, 2, 0]'
    holds '[.fallbacks[] | [.cause, .records, .ranks]] == [["max_size", 1, 16], ["no_plugin", 1, 2]]
        and (.fallbacks[0].cure | contains("gds_shmstore_max_size"))'
    holds '[.largest_jobs[].nspace] == ["large", "small", "no-client"] and .largest_jobs[0] ==
        {nspace: "large", uid: 1000, ranks: 48, records: 2, local_ranks: 48, served_ranks: 30,
        segment_bytes: 33554432}'

    run -0 shmstore report log
    [[ "$output" == *"Jobs served    25.0%"*"Ranks served   62.9% (34 of 54)"* ]]
    [[ "$output" == *"max_size "*" 16  raise "*"large "*" 48 "*" 62.5%"*"32.0 MiB"* ]]
}

@test "report: standard input, several files, prefixes, blank lines and CRLF change nothing" {
    expected="$(shmstore report --json log)"
    [ "$(shmstore report --json <log)" = "$expected" ]
    [ "$(tail -n 1 log | shmstore report --json <(head -n 3 log) -)" = "$expected" ]
    [ "$(head -c -1 log | shmstore report --json)" = "$expected" ]
    for edit in 's/$/\r/' 's/$/\n \r\n/' '1s/^/\xef\xbb\xbf/' 's/}$/,"later":[1,{"a":2}]}/' \
        's/^/Dec 26 10:00:01 n1 slurmstepd[77]: /' 's/^/<14>1 2026-12-26T10:00:01Z n1 shmstore - - - /' \
        's/^/n1 {a}[7]: shmstore: /; s/$/#012/' 's/"/\\"/g; s/.*/{"_PID":"7","MESSAGE":"shmstore: &"}/'; do
        [ "$(LC_ALL=C sed "$edit" log | shmstore report --json)" = "$expected" ]
    done
}

@test "report: a log that a server of release 0.2.0 wrote is read whole" {
    run -0 --separate-stderr shmstore report --json "$BATS_TEST_DIRNAME/job-log-0.2.0.jsonl"
    holds '[.records, .served_records, .local_ranks, .served_ranks, .skipped_lines] == [2, 1, 6, 5, 0]
        and [.fallbacks[] | [.cause, .ranks]] == [["no_plugin", 1]] and .fence_seconds > 0'
}

@test "report: a damaged line is counted, and adds nothing" {
    {
        record cut 4 4 4 | head -c 50 && echo
        record cut 4 4 4 | head -c 50 && record joined 4 4 4
        record two 4 4 4 | tr -d '\n' && record two 4 4 4
        record negative 4 4 -1
        record text '"4"' 4 4
        record huge 99999999999999999999 4 4
        record cause 4 4 4 '"system":"all"'
        record "$(printf '%70000s' long)" 4 4 4
        printf 'other text\n{}\n\0\0\0\n'
        cat log
    } >damaged
    run -0 --separate-stderr shmstore report --json damaged
    holds '.skipped_lines == 11'
    [ "$(jq '.skipped_lines = 0' <<<"$output")" = "$(shmstore report --json log | jq .)" ]
}

@test "report: an unknown cause is counted, and names stay text" {
    record 'a\u001b[2J\n\"b' 4 4 1 '"new\u001b":3' >log
    run -0 shmstore report log
    [[ "$output" == *'new\x1b '*"not known"*'a\x1b[2J\x0a\"b '* && "$output" != *$'\e'* ]]
    run -0 shmstore report --json log
    holds '.largest_jobs[0].nspace == "a\u001b[2J\n\"b" and .fallbacks[0].cure == null'
}

@test "report: a file that cannot be read is named, and the others count, compressed or not" {
    gzip --keep log
    head -c 60 log.gz >cut.gz
    iconv -t UTF-16 log >wide
    echo "Dec 26 10:00:01 n1 kernel: all is well" >syslog
    run -1 --separate-stderr shmstore report --json missing log.gz . wide cut.gz log
    holds '.records == 8'
    [[ "$stderr" == *"read missing"*"read .:"*"read wide: "*UTF-8*"read cut.gz: unexpected end"* ]]
    run -0 --separate-stderr shmstore report --json syslog - <log.gz
    holds '.records == 4'
    run -1 --separate-stderr shmstore report syslog
    [[ "$stderr" == *"no line is a job's record"* ]]
    run -0 shmstore report --json /dev/null
    holds '.records == 0 and .largest_jobs == [] and .newest == null'
}

@test "report: a log that a server of release 0.3.0 wrote is read whole, also among older lines" {
    run -0 --separate-stderr shmstore report --json "$BATS_TEST_DIRNAME"/job-log-0.{2,3}.0.jsonl
    holds '[.records, .undated_records, .local_ranks, .served_ranks, .skipped_lines] == [5, 2, 13, 9, 0]
        and [.unserved[] | [.cause, .ranks, .pmix]] == [["no_build", 2, "4.2.2"], ["no_plugin", 1, "4.2.2"]]
        and [.hash_registrations[].reason] == ["a job too small to gain"] and .newest != null'
}

# dated TIME [MEMBERS]: a record of one served rank.
dated() {
    record job 1 1 1 | sed "s|}\$|,\"time\":\"$1\"${2:+,$2}}|"
}

@test "report: --since and --until take times as people type them, and the newest is shown" {
    { dated 2027-01-02T12:00:00Z && dated 2027-01-03T00:30:00Z && dated 2027-01-01T00:00:00Z; } >>log
    while IFS='|' read -r count since until; do
        TZ=CET-1 run -0 shmstore report --json --since "$since" --until "$until" log
        holds ".records == $count and .undated_records == 4"
    done <<'END'
3|2027-01-01|2028-01-01
1|2027-01-02|2027-01-03
1|2027-01-02 13:00|2027-01-02T13:00:00
0|2027-01-02 13:00:01|2027-01-03 01:29
2|2027-01-02t12:00z| 2027-01-03 00:30 utc
2|2027-01-02T07:00:00.000-05:00|2027-1-3 2:30 +0200
END
    run -0 shmstore report --until 2027-01-02T12:00Z log
    [[ "$output" == *"Newest record  2027-01-02T12:00:00Z, "*"4, from release 0.2.0, which are left out"* ]]

    for age in "3 weeks" "50 hours" "90 minutes"; do dated "$(date -u -d "$age ago" +%FT%TZ)"; done >log
    for since in 7d -1W " 3 days ago " 72h; do
        run -0 shmstore report --since "$since" --until NOW log
        [[ "$output" == "Records        2,"*", 90 minutes ago"* ]]
    done
    run -0 shmstore report --json --since Yesterday log
    holds '.records == 1'
    for since in "" 7 2027-02-30 "2027-01-02 25:00" "2027-01-02 x" "1 month" 99999999999d; do
        run -2 shmstore report --since "$since" log
        [[ "$output" == *"--since takes a time such as "* ]]
    done
    run -2 shmstore report --since today --until yesterday log
}

# unserved RANKS PMIX LIBRARY REASON
unserved() {
    record job "$1" "$1" 0 "\"no_plugin\":$1" | jq -c --args '.unserved = [$ARGS.positional |
        {ranks: (.[0] | tonumber), cause: "no_plugin", pmix: .[1], library: .[2], reason: .[3]}]' -- "$@"
}

@test "report: unserved ranks are ranked by their number, each with the command that would help" {
    {
        unserved 6 5.0.8 /opt/a/lib/libpmix.so.2.13.8 no_loader
        unserved 9 3.2.5 '/opt/b $(c)/mca_pmix_pmix3x.so' no_loader
        unserved 6 5.0.8 /opt/a/lib/libpmix.so.2.13.8 no_loader
        unserved 5 5.0.8 $'/x\'; id\n\e/libpmix.so.2' no_loader
        unserved 4 5.0.8 /usr/lib/libpmix.so.2 container
        unserved 3 5.0.8 /usr/lib/libpmix.so.2 switched_off
        unserved 2 3.1.5 /opt/old/libpmix.so.2 no_loader
    } >log
    run -0 shmstore report --json log
    holds '[.unserved[] | [.ranks, .command]] == [[12, "shmstore enable --pmix /opt/a/lib"],
        [9, "shmstore enable --pmix \u0027/opt/b $(c)/mca_pmix_pmix3x.so\u0027"],
        [5, null], [4, null], [3, null], [2, null]] and all(.unserved[]; .remark != null)'
    run -0 shmstore report log
    [[ "$output" == *"no_plugin "*" 12  5.0.8 "*$'\n    shmstore enable --pmix /opt/a/lib\n'* ]]
    [[ "$output" != *$'\e'* ]]
}

@test "report: root is not told to run a user's library" {
    require_root "is about root's files"
    install -o 4321 /dev/null libpmix.so.2
    run -0 shmstore report --json <(unserved 1 5.0.8 "$PWD/libpmix.so.2" no_loader)
    holds '.unserved[0].command | startswith("sudo -u \u0027#4321\u0027 shmstore enable --pmix ")'
}

@test "report: many jobs and causes fit in a fixed amount of memory" {
    # Keeping 40 bytes for each line would pass the limit.
    awk -v line="$(record 'job%d' '%d' 2 1 '"cause%d":1')" \
        'BEGIN { for (i = 1; i <= 100000; i++) printf line "\n", i, i, i }' >log
    run -0 --separate-stderr prlimit --data=4000000 shmstore report --json log
    holds '.records == 100000 and ([.fallbacks[].ranks] | add) == 100000 and
        .fallbacks[0].cause == "other" and [.largest_jobs[].ranks] == [range(100000; 99990; -1)]'
}
