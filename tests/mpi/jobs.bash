# Runs launchers and checks the lines that their ranks print (see report.h).
# shellcheck shell=bash disable=SC2154,SC2034 # `run` sets $output; the tests use the arrays

export JOB="$BUILD/tests/mpi/job" COUNT_GETS="$SOURCE/tests/mpi/count-gets"
DIRECT_MODEX=(OMPI_MCA_pmix_base_async_modex=1 OMPI_MCA_pmix_base_collect_data=0)

# A container that shares only the network and the file tree's contents with its launcher.
CONTAINER=(unshare --map-current-user --keep-caps --mount --ipc --pid --fork --mount-proc)
# Open MPI's own shared-memory transport cannot cross pid namespaces.
NO_SHARED_MEMORY=(OMPI_MCA_pml=ob1 "OMPI_MCA_btl=self,tcp")

# Open MPI 6 warns about the older names of these settings.
if ((PMIX_MAJOR >= 7)); then
    unset PRTE_MCA_rmaps_default_mapping_policy PRTE_MCA_hwloc_default_binding_policy
    export PRTE_MCA_mapby=:oversubscribe PRTE_MCA_bindto=none
fi

system_pmix_version() {
    env -u PKG_CONFIG_PATH pkg-config --modversion pmix
}

require_system_pmix() {
    [ "$(system_pmix_version)" = "$(pkg-config --modversion pmix)" ] ||
        skip "the system has PMIx $(system_pmix_version), and this build is for another"
}

# Open MPI runs on the system's libpmix, unless LD_LIBRARY_PATH gives it the one of this build.
require_mpi() {
    [[ ":${LD_LIBRARY_PATH:-}:" == *":$(pkg-config --variable=libdir pmix):"* ]] ||
        require_system_pmix
}

open_mpi_major() {
    ompi_info --version | sed -n '1s/^Open MPI v\([0-9]*\).*/\1/p'
}

# On any store, PMIx 5.0.7's pmdl/ompi component crashes the launcher of a job of several apps.
allow_several_apps() {
    ((PMIX_MAJOR != 5)) || export PMIX_MCA_pmdl=^ompi
}

bounded() {
    timeout --kill-after=10 "${TIME_LIMIT:-120}" "$@"
}

# Runs a job, which must succeed, and leaves $output and $stderr for the checks below.
launch() {
    run -0 --separate-stderr "$@"
}

# expect_lines COUNT REGEX TEXT
expect_lines() {
    local found
    found="$(grep -cE -- "$2" <<<"$3")" || true
    [ "$found" = "$1" ] || {
        printf 'expected %s lines like "%s", found %s in:\n%s\n' "$1" "$2" "$found" "$3"
        return 1
    }
}

# expect_reports COUNT REGEX. Always count: mpirun can exit 0 after losing a daemon.
expect_reports() {
    expect_lines "$1" "$2" "$output"
}

# expect_messages COUNT REGEX: stderr holds these lines of shmstore's, and nothing else.
expect_messages() {
    # The exception is a harmless race of mpirun's with its ssh agent, on any store.
    local lines
    lines="$(sed '/Warning: setpgid(.*) failed in parent/d' <<<"$stderr")"
    expect_lines "$1" . "$lines" && expect_lines "$1" "^shmstore: $2" "$lines"
}

expect_silence() {
    expect_messages 0 .
}

# COUNT ranks finished, each with a segment, and nothing was printed on stderr.
expect_on_shmstore() {
    expect_reports "$1" 'segment=yes$' && expect_silence
}

expect_on_hash() {
    expect_reports "$1" 'segment=no$' && expect_silence
}

# expect_unattached RANKS NODES: the ranks ran on hash by their own choice, and each server said so.
expect_unattached() {
    expect_reports "$1" 'segment=no$' && expect_messages "$2" '.* use hash: they did not ask'
}

# For a job under count-gets: COUNT ranks answered gets from their segment.
expect_direct_gets() {
    expect_reports "$1" 'segment=yes$' &&
        expect_lines "$1" '^shmstore: .*: [1-9][0-9]* gets were direct' "$stderr"
}
