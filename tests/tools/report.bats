#!/usr/bin/env bats
# `shmstore report`.
# shellcheck disable=SC2154 # run sets stderr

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
        's/^/Dec 26 10:00:01 n1 slurmstepd[77]: /' 's/^/<14>1 2026-12-26T10:00:01Z n1 shmstore - - - /'; do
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

@test "report: a file that cannot be read or has no record is named, and the others count" {
    gzip --keep log
    run -1 --separate-stderr shmstore report --json missing log.gz . log
    holds '.records == 4'
    [[ "$stderr" == *"cannot read missing"*"log.gz has no record"*"cannot read ."* ]]
    run -0 shmstore report --json /dev/null
    holds '.records == 0 and .largest_jobs == []'
}

@test "report: many jobs and causes fit in a fixed amount of memory" {
    # Keeping 40 bytes for each line would pass the limit.
    awk -v line="$(record 'job%d' '%d' 2 1 '"cause%d":1')" \
        'BEGIN { for (i = 1; i <= 100000; i++) printf line "\n", i, i, i }' >log
    run -0 --separate-stderr prlimit --data=4000000 shmstore report --json log
    holds '.records == 100000 and ([.fallbacks[].ranks] | add) == 100000 and
        .fallbacks[0].cause == "other" and [.largest_jobs[].ranks] == [range(100000; 99990; -1)]'
}
