#!/usr/bin/env bats
# Ranks that share nothing with their server but the network.

load faults

# Writes `contain UNSHARE_OPTIONS COMMAND...`, which hides the server's files and proves it.
write_contain() {
    require_root "makes namespaces"
    install -m 755 /dev/stdin bin/contain <<'END'
#!/bin/sh
options=$1
shift
touch "$TMPDIR/outside.$$"
exec unshare $options --mount --pid --ipc --uts --fork --mount-proc sh -ec '
    for folder in "$TMPDIR" /dev/shm /run; do mount -t tmpfs none "$folder"; done
    [ $$ = 1 ] && [ -z "$(ls "$TMPDIR")" ] && echo "contained as $(id -u), of $(cat /proc/1/uid_map)"
    exec "$@"' - "$@"
END
}

@test "containers: ranks in their own mount, pid, IPC and UTS namespaces read the segment" {
    write_contain
    check() {
        served 4 launch --nodes 2 -- contain "" rank exchange=64 exchange=500000
        lines_like 4 "contained as 0, .*"
    }
    both check
}

@test "containers: only some ranks are contained" {
    write_contain
    check() {
        served 4 launch --nodes 2 -- sh -c '[ $((PMIX_RANK % 2)) = 0 ] || exec contain "" "$@"
            exec "$@"' - rank exchange=64 exchange=500000
        lines_like 2 "contained .*"
    }
    both check
}

@test "containers: rootless ones under a root server" {
    write_contain
    setpriv --reuid 65534 unshare -U true || skip "this machine has no unprivileged user namespaces"
    check() {
        served 4 launch --nodes 2 --uid 1234 -- contain "-Uc --keep-caps" \
            rank exchange=64 exchange=500000
        lines_like 4 "contained as 1234, of +1234 +1234 +1"
    }
    both check
}

@test "containers: unprivileged ranks under a root server that is not told their uid in advance" {
    require_root "changes the user"
    check() {
        served 4 launch --nodes 2 --uid 1234 --style lone -- \
            rank each='id -u' exchange=64 exchange=500000
        lines_like 4 1234
    }
    both check
}

@test "containers: an unprivileged server" {
    require_root "changes the user"
    check() {
        served 4 setpriv --reuid 1234 --regid 1234 --clear-groups \
            launch --nodes 2 -- rank each='id -u' exchange=64 exchange=500000
        lines_like 4 1234
    }
    both check
}
