#!/usr/bin/env bats
# A site that follows the manual: its log under real syslog daemons, and Slurm's health check.
# shellcheck disable=SC2016,SC2154 # inner shells expand; `run` sets $stderr
# bats file_tags=sweep,alone

load setups

SRUN=(srun --quiet --mpi=pmix --nodes=2 --ntasks=2)

setup() {
    require_slurm
    start_site
    cp "$SOURCE/tests/faults/own-dev" "$SHARE/bin"
    inside shmstore enable
}

teardown() {
    stop_cluster
}

holds() {
    jq -e "$1" <<<"$output" >/dev/null
}

# log_to SOCKET: the head and the nodes share a syslog, and shmstore uses it.
log_to() {
    await inside test -S "$1"
    inside own-dev "$1"
    for node in node1 node2 node3; do
        inside rsh "$node" own-dev "$1"
    done
    inside sh -c 'echo "gds_shmstore_log = syslog" >/etc/shmstore.conf'
}

start_rsyslog() {
    printf '%s\n' 'module(load="imuxsock" SysSock.Name="/run/syslog.socket")' \
        "*.* $SHARED/log/syslog" >"$SHARE/etc/rsyslog.conf"
    inside rsyslogd -f "$SHARED/etc/rsyslog.conf" -i /run/rsyslog.pid 3>&-
    log_to /run/syslog.socket
}

# reports COUNT COMMAND: the report on what the command prints has that many records.
reports() {
    output="$(inside sh -c "$2 | shmstore report --json --since 1h" 2>/dev/null)"
    holds ".records == $1"
}

@test "operator: rsyslog has Slurm's jobs and a user's own, and those that a missing build has lost" {
    start_rsyslog
    start_slurm
    runs_on shmstore "${SRUN[@]}" rank-shared
    runs_on shmstore mpirun -n 2 rank-shared
    [ -z "$stderr" ]
    await reports 3 "cat $SHARED/log/syslog"
    inside sh -c "cd $SHARED/log && mv syslog syslog.1 && gzip syslog.1 && kill -HUP \$(cat /run/rsyslog.pid)"

    rm "$SHARE/lib/shmstore/${PLUGIN_BUILD##*/}"
    runs_on hash "${SRUN[@]}" rank-shared
    runs_on hash mpirun -n 2 rank-shared
    [ -z "$stderr" ]
    as_alice "${SRUN[@]}" true
    await reports 3 "cat $SHARED/log/syslog"
    run -0 inside sh -c "shmstore report --json $SHARED/log/syslog*"
    holds '[.records, .served_records, .local_ranks, .served_ranks] == [6, 3, 8, 4] and
        all(.largest_jobs[]; .uid == 4242 and .ranks == 2) and
        (.unserved | map([.cause, .ranks])) == [["no_build", 4]]'
}

@test "operator: every form in which journalctl prints a record can be read" {
    inside sh -c 'mount -t tmpfs none /var/log && systemd-id128 new >/etc/machine-id &&
        printf "[Journal]\nReadKMsg=no\nAudit=\n" >/etc/systemd/journald.conf'
    inside setsid --fork /lib/systemd/systemd-journald >"$SHARE/log/journald" 2>&1 3>&-
    log_to /run/systemd/journal/dev-log
    runs_on shmstore mpirun -n 2 rank-shared
    for form in short short-iso cat json verbose export; do
        await reports 1 "journalctl --all -t shmstore --output $form"
    done
}

@test "operator: the commands in the report serve the stacks that it lists" {
    require_stacks
    start_rsyslog
    start_slurm
    for stack in 5.0.8 3.2 5.0.8; do
        runs_on hash "${SRUN[@]}" "job-$stack"
    done
    runs_on hash "${SRUN[@]}" rank-static
    await reports 8 "cat $SHARED/log/syslog"
    holds '.unserved | map([.ranks, .pmix, .reason]) ==
        [[4, "5.0.8", "no_loader"], [2, "3.2.5", "no_loader"], [2, "4.2.2", "static"]]'
    jq -r '.unserved[].command // empty' <<<"$output" | inside sh -e
    for stack in 5.0.8 3.2; do
        runs_on shmstore "${SRUN[@]}" "job-$stack"
    done
    inside shmstore check --quiet

    run -1 inside sh -c 'rm /opt/pmix-5.0.8/lib/pmix/*shmstore.so && shmstore check --quiet'
    [[ "$output" == *"Jobs on PMIx 5.0.8 "*"are not served"* ]]
}

@test "operator: a launcher that is too old is logged, and check names an mpirun that is not served" {
    require_stacks
    start_rsyslog
    inside shmstore enable --pmix /opt/pmix-3.2
    runs_on hash /opt/pmix-3.2/bin/mpirun -n 2 job-3.2
    await reports 1 "cat $SHARED/log/syslog"
    holds '.unserved[0] | [.cause, .ranks, .pmix, .command] == ["no_build", 2, "3.2.5", null]'

    run -0 as_alice PATH="/opt/pmix-3.2/bin:$SYSTEM_PATH" shmstore check --json
    holds '[.notes[].id] == ["old-launcher"]'
    run -1 as_alice PATH="/opt/pmix-5.0.8/bin:$SYSTEM_PATH" shmstore check --json
    holds '.problems[0].cure | contains("enable --pmix /opt/pmix-5.0.8")'
}

@test "operator: the ranks that compare has switched off are logged as that, and need no command" {
    start_rsyslog
    start_slurm
    as_alice shmstore compare --pairs 1 "${SRUN[@]}" job
    await reports 4 "cat $SHARED/log/syslog"
    holds '.served_ranks == 2 and (.unserved | map([.ranks, .reason, .command])) == [[2, "switched_off", null]]'
}

comments_start_with() {
    [ "$(as_alice sinfo --Node --noheader --Format=comment:200 | grep -c "^$1")" = 3 ]
}

@test "operator: the manual's health check marks the nodes that have lost shmstore, and clears them" {
    sed -n '/^#!\/bin\/sh/,/^```/p' "$SOURCE/docs/monitoring.md" |
        sed "\$d; s|/opt/shmstore|$SHARED|" >"$SHARE/bin/health"
    chmod 755 "$SHARE/bin/health"
    printf '%s\n' "HealthCheckProgram=$SHARED/bin/health" HealthCheckInterval=2 >>"$SHARE/etc/slurm.conf"
    inside ln -sf "$SHARED/etc/slurm.conf" /etc/slurm/slurm.conf
    start_slurm
    inside rm "$(pmix_path sysconfdir)/shmstore.conf"
    await comments_start_with "shmstore: no-longer-enabled: "
    inside shmstore enable
    await comments_start_with "(null)"
}

@test "operator: under srun, check has no note for a setting that Slurm's server has too" {
    inside sh -c 'echo "gds_shmstore_max_size = 1G" >/etc/shmstore.conf'
    start_slurm PMIX_MCA_gds_shmstore_numa=none
    run -0 --separate-stderr as_alice PMIX_MCA_gds_shmstore_max_size=1G "${SRUN[@]}" shmstore check --json
    holds '.enabled and .notes == []'
    run -0 --separate-stderr as_alice PMIX_MCA_gds_shmstore_max_size=2G "${SRUN[@]}" shmstore check --json
    holds '[.notes[].id] == ["server-parameter"]'
}
