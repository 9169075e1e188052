#!/usr/bin/env bats
# Who gets a segment, and what a peer on the hand-over socket can do to its server.

load faults

@test "isolation: under a root server, a user gets the segments of their own jobs only" {
    require_root "changes the user"
    local ask='peer inspect; for job in resident passing1; do peer attach $job; done'
    neighbours() {
        rm -f ready 'done'
        PMIX_MCA_gds=shmstore job succession 1 1234 "$1" "$RESIDENT" \
            "rank exchange=64 && { $ask; } >seen.$1"
        PMIX_MCA_gds=shmstore ranks_read 2 "segment.*"
    }
    neighbours 4321
    diff seen.4321 - <<<$'inspect passing1\nattach resident: refused refused\nattach passing1: granted granted'
    for user in 1234 0; do
        neighbours "$user"
        diff "seen.$user" - <<<$'inspect passing1\ninspect resident
attach resident: granted granted\nattach passing1: granted granted'
    done
}

# Each rank attaches, and runs, while its own parent misbehaves on the socket.
withstands() {
    export PMIX_MCA_gds=shmstore
    served 2 launch -- peer "$1" rank exchange=64 exchange=500000 \
        once='echo descriptors $(ls /proc/$LAUNCH_SERVER_PID/fd 2>/dev/null | wc -l)'
    lines_like 2 "$1 on 500 connections"
    lines_like 1 "descriptors [1-5][0-9]"
}

@test "isolation: silent peers neither stall the server nor use up its descriptors" {
    withstands silent
}

@test "isolation: nor does a flood" {
    withstands flood
}

@test "isolation: nor does nonsense" {
    withstands nonsense
}
