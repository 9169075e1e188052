#!/usr/bin/env bats
# The command line, and `shmstore run`.
# shellcheck disable=SC2016,SC2154 # inner shells expand these; run sets stderr

load tools

PATH_ENDING=":/proc/sys;:SYS_DEFAULT:USR_DEFAULT:/@/proc/sys;pmix@/proc/sys"

setup() {
    unset PMIX_MCA_mca_base_component_path
    require_no_installed_plugin
}

refused() {
    run -2 --separate-stderr shmstore "${@:2}"
    [ -z "$output" ]
    [[ "$stderr" == "shmstore: $1"*"Try 'shmstore --help'." ]]
}

@test "shmstore: --help and --version, also after a command" {
    run -0 shmstore --version
    [[ "$output" == "shmstore "[0-9]*", built for PMIx $PMIX_MAJOR."* ]]
    help="$(shmstore --help)"
    for command in enable disable run compare check ls dump report; do
        [[ "$help" == *"shmstore $command "* ]]
        [ "$(shmstore "$command" --help)" = "$help" ]
    done
    run -1 sh -c 'shmstore --help >/dev/full'
}

@test "shmstore: a mistake in the arguments is named, with status 2" {
    refused "a command is missing"
    refused "'list' is not one of" list
    refused "unknown option '--jsno'" ls --jsno
    refused "unknown option '-x'" ls -x
    refused "--json belongs after the command" --json ls
    refused "check does not take --server" check --server 1
    refused "--server needs a value" ls --server
    refused "'-1' is not a process id" ls --server -1
    refused "'2m' is not a number of seconds" ls --timeout 2m
    refused "run needs a command" run --
    refused "dump needs a namespace" dump
    refused "'4294967296' is not a rank" dump job 4294967296
    refused "unexpected argument 'more'" dump job 0 key more
}

@test "shmstore: the manual pages are well formed, and have every option" {
    for page in "$SOURCE"/man/{shmstore.1,get-latency.1,shmstore_open.3}; do
        run -0 groff -t -man -ww -z "$page"
        [ -z "$output" ]
    done
    for program in shmstore get-latency; do
        options="$("$program" --help | grep -oE -- '--[a-z-]+')"
        for option in $options; do
            grep -qF -- "${option//-/\\-}" "$SOURCE/man/$program.1"
        done
    done
}

@test "run: mpirun's ranks map a segment, from a prefix with a space and through a link" {
    copy_command "my prefix"
    copy_plugin
    ln -s "$PREFIX/bin/shmstore" "$BATS_TEST_TMPDIR/link"
    unset "${!PRTE_MCA_@}" # Open MPI 6 warns of them
    run -0 --separate-stderr "$BATS_TEST_TMPDIR/link" run -- \
        mpirun --oversubscribe -n 4 "$BUILD/tests/mpi/job"
    [ "$(grep -c 'segment=yes$' <<<"$output")" = 4 ]
    [ -z "$stderr" ]
}

@test "run: --trace lists the gets that were not direct, by key and reason, with their time" {
    run -0 --separate-stderr shmstore run --trace -- launch --ranks 2 -- \
        "$BUILD/tests/tools/traced"
    grep -E "job:0: [1-9][0-9]* gets were direct, 5 went to libpmix" <<<"$stderr"
    grep -E "job:0: not direct: 3 of 'card' in [0-9]+ us, because .* pmix.get.refresh$" <<<"$stderr"
    grep -E "job:0: not direct: 1 of '.no key.' in [0-9]+ us, because it asks for all" <<<"$stderr"
    grep -F "job:0: not direct: 1 of 'absent?[2J' in " <<<"$stderr"
    [ "$(grep -c "not direct" <<<"$stderr")" = 6 ]

    run -0 --separate-stderr shmstore run -- launch --ranks 2 -- "$BUILD/tests/tools/traced"
    [ -z "$stderr" ]
}

@test "run: it sets three variables, and keeps a search path that there is" {
    local lib path
    lib="$(realpath "$BUILD")/lib" path="$lib/pmix:$lib/shmstore/old-pmix$PATH_ENDING"
    run -0 comm -3 <(env | grep -v ^_= | sort) <(shmstore run env | grep -v ^_= | sort)
    [ "${lines[0]}" = $'\tPMIX_MCA_gds_shmstore_enable=1' ]
    [ "${lines[1]}" = $'\t'"PMIX_MCA_mca_base_component_path=$path" ]
    [ "${lines[2]}" = $'\tPMIX_MCA_pmix_mca_base_component_show_load_errors=0' ]
    [ "${#lines[@]}" = 3 ]

    mkdir "$BATS_TEST_TMPDIR/empty"
    PMIX_MCA_mca_base_component_path="$BATS_TEST_TMPDIR/empty" \
        run -0 shmstore run shmstore run printenv PMIX_MCA_mca_base_component_path
    [ "$output" = "$BATS_TEST_TMPDIR/empty:$path" ]
}

@test "run: it overrules a gds that leaves shmstore out, and never names shmstore there" {
    echo "gds = hash" >"$BATS_TEST_TMPDIR/params.conf"
    for setting in PMIX_MCA_gds={hash,shmstore} \
        PMIX_MCA_mca_base_param_files="$BATS_TEST_TMPDIR/params.conf"; do
        run -0 --separate-stderr env "$setting" shmstore run launch --ranks 1 -- shmstore check --json
        holds .job.attached
        run -0 env "$setting" shmstore run printenv PMIX_MCA_gds
        [[ "$output" == ^* && "$output" != *shmstore* ]]
    done
}

@test "run: the command keeps its options and its status" {
    run -7 shmstore run sh -c 'echo "$1"; exit 7' sh --help
    [ "$output" = --help ]
    run -126 shmstore run -- /dev/null
    run -127 shmstore run -- no-such-command
    [ "$output" = "shmstore: no-such-command: No such file or directory" ]
}

@test "run: a plugin that libpmix finds will do, and without any it runs nothing" {
    copy_command bare
    PMIX_MCA_mca_base_component_path="$BUILD/lib/pmix" \
        run -0 "$PREFIX/bin/shmstore" run printenv PMIX_MCA_mca_base_component_path
    [ "$output" = "$BUILD/lib/pmix" ]
    run -125 "$PREFIX/bin/shmstore" run echo ran
    [[ "$output" == "shmstore: cannot use $PREFIX/lib/pmix/"*"nor on libpmix's search path" ]]

    copy_command a:b
    copy_plugin
    run -125 "$PREFIX/bin/shmstore" run echo ran
    [[ "$output" == *"has ':'"* ]]
}
