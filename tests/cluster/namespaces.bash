# A set of namespaces that lasts for one test. Whatever runs in it ends with its first process.
# shellcheck shell=bash

load ../mpi/jobs

SYSTEM_PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

require_namespaces() {
    require_root "$1"
    unshare --net --mount --pid --fork true || skip "namespaces are not allowed"
}

# start_namespaces COMMAND...: the command is the first process, and must stay.
start_namespaces() {
    env -i PATH="$SYSTEM_PATH" \
        unshare --net --uts --ipc --mount --pid --fork --mount-proc --kill-child "$@" \
        >"$BATS_TEST_TMPDIR/boot.log" 2>&1 3>&- &
    UNSHARE=$!
    await first_pid >/dev/null
}

first_pid() {
    pgrep --parent "$UNSHARE"
}

stop_namespaces() {
    [ -n "${UNSHARE:-}" ] || return 0
    kill -KILL "$(first_pid)" || true
    wait "$UNSHARE" 2>/dev/null || true
    UNSHARE=
    [ -n "${BATS_TEST_COMPLETED:-}" ] || cat "$BATS_TEST_TMPDIR/boot.log"
}

# inside [NAME=VALUE...] COMMAND: as root, with Open MPI's settings and none that finds shmstore.
inside() {
    local settings
    mapfile -t settings < <(env | grep -E '^(OMPI_|PRTE_|PMIX_MCA_pmdl)')
    bounded nsenter --all --target "$(first_pid)" \
        env -i -C /tmp PATH="$SYSTEM_PATH" HOME=/tmp "${settings[@]}" "$@"
}

# Repeats a command until it succeeds, unless the namespaces end first.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) && kill -0 "$UNSHARE" || return 1
        sleep 0.1
    done
}
