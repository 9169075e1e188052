#!/usr/bin/env bats
# `shmstore check`: a sound installation, and each problem that it explains.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # inner shells; exports last a test; run's stderr

load tools

setup() {
    require_no_installed_plugin
    export PMIX_MCA_gds_shmstore_enable=1
}

# finds ID CAUSE CURE COMMAND...: the first problem, whose texts contain these.
finds() {
    run -1 --separate-stderr "${@:4}" check --json
    jq -e --arg id "$1" --arg cause "$2" --arg cure "$3" '.ok == false and (.problems[0] |
        .id == $id and (.cause | contains($cause)) and (.cure | contains($cure)))' \
        <<<"$output" >/dev/null
}

# A folder in $COPY with this libpmix under its versioned name alone.
copy_libpmix() {
    COPY="$BATS_TEST_TMPDIR/libpmix"
    mkdir "$COPY"
    cp "$(pkg-config --variable=libdir pmix)/libpmix.so.2" "$COPY"
}

@test "check: a sound installation passes, and leaves no file" {
    unset PMIX_MCA_gds_shmstore_enable
    mkdir "$BATS_TEST_TMPDIR/tmp"
    TMPDIR="$BATS_TEST_TMPDIR/tmp" run -0 --separate-stderr shmstore check --json
    [ -z "$stderr" ]
    rmdir "$BATS_TEST_TMPDIR/tmp"
    holds '.ok and .problems == [] and [.notes[].id] == ["not-enabled"] and .plugin.loads and .job.attached and
        .job.direct_gets >= 2 and .libpmix.version == .libpmix.built_for and
        (.notes[0].cure | contains("shmstore enable")) and (.plugin.build | endswith(".so")) and
        .plugin.path == env.PLUGIN and .numa_nodes >= 1 and (.io_uring | test("available"))'
    holds '.enabled == false'
    run -0 shmstore check
    [ "${lines[-1]}" = "shmstore can work here, but it is off." ]
    PMIX_MCA_gds_shmstore_enable=1 run -0 shmstore check
    [[ "$output" == *"served by shmstore: "[1-9]*" direct"*"shmstore works." ]]
}

@test "check: plugin not on the path" {
    unset PMIX_MCA_mca_base_component_path PMIX_MCA_gds_shmstore_enable
    run -0 shmstore check --json
    holds '.job.attached and [.notes[].id] == ["plugin-not-on-path"]'
    PMIX_MCA_gds=shmstore finds plugin-not-on-path "it searches only /" \
        "shmstore enable" shmstore

    copy_command bare
    finds plugin-not-on-path "does not find" "$PREFIX/lib/pmix lacks" "$PREFIX/bin/shmstore"
    run -1 "$PREFIX/bin/shmstore" check
    [[ "$output" == *PROBLEM*plugin-not-on-path*cause*cure* ]]
}

@test "check: a gds that leaves shmstore out, or that names it, gets a note" {
    PMIX_MCA_gds="hash" finds switched-off "gds is 'hash' in the environment" Remove shmstore
    unset PMIX_MCA_gds_shmstore_enable
    PMIX_MCA_gds="hash" run -0 shmstore check --json
    holds '.job.attached and [.notes[].id] == ["not-enabled"]'
    PMIX_MCA_gds=shmstore run -0 shmstore check --json
    holds '.job.attached and [.notes[].id] == ["named-in-gds"]'
}

@test "check: undefined symbol, and a file that is no plugin" {
    copy_command broken
    export PMIX_MCA_mca_base_component_path="$PREFIX/lib/pmix"
    for file in shmstore/{"${PLUGIN_BUILD##*/}",rank.so} "pmix/${PLUGIN##*/}"; do
        copy_plugin
        cp "$BUILD/tests/tools/unresolved.so" "$PREFIX/lib/$file"
        finds undefined-symbol pmix_function_of_another_release PKG_CONFIG_PATH shmstore
        head -c 2000 "$BUILD/lib/$file" >"$PREFIX/lib/$file"
        finds plugin-unloadable "$file cannot be loaded" "the plugin again" shmstore
    done
}

@test "check: wrong libpmix" {
    copy_libpmix
    ln -s libpmix.so.2 "$COPY/libpmix.so"
    LC_ALL=C sed -i "s/OpenPMIx $PMIX_MAJOR\./OpenPMIx 9./" "$COPY/libpmix.so.2"
    LD_LIBRARY_PATH="$COPY" finds wrong-libpmix "but there is no build for it" LD_LIBRARY_PATH shmstore
    holds '.job.ran == false'
}

@test "check: no unversioned libpmix.so for Slurm" {
    copy_libpmix
    install -m 755 /dev/null "$COPY/slurmd"
    export LD_LIBRARY_PATH="$COPY" PATH="$COPY:$PATH"
    finds no-unversioned-libpmix "$COPY/libpmix.so is missing" libpmix-dev shmstore
    cure="$(jq -r '.problems[0].cure' <<<"$output")"
    ${cure#*run: }
    shmstore check
}

@test "check: a misspelt parameter in the environment" {
    while read -r setting meant; do
        finds misspelt-parameter "${setting%=*}" "is $meant." env "$setting" shmstore
    done <<'END'
PMIX_MCA_gds_shmstore_maxsize=1G PMIX_MCA_gds_shmstore_max_size
PMIX_MCA_gds_smhstore_numa=none PMIX_MCA_gds_shmstore_numa
PMIX_MCA_GDS_SHMSTORE_NUMA=none PMIX_MCA_gds_shmstore_numa
PMIX_MCA_shmstore_direct_get=0 PMIX_MCA_gds_shmstore_direct_get
OMPI_MCA_gds_shmstore_io_uring=on PMIX_MCA_gds_shmstore_io_uring
PMIX_MCA_GDS=shmstore PMIX_MCA_gds
OMPI_MCA_gds=shmstore PMIX_MCA_gds
PMIX_MCA_mca_base_components_path=/opt PMIX_MCA_mca_base_component_path
END
    PMIX_MCA_gds=shmstor,hash finds misspelt-parameter "'shmstor'" "Write shmstore" shmstore
    PMIX_MCA_gds_base_verbose=0 PMIX_MCA_ptl=^none OMPI_MCA_mca_base_component_path=/opt \
        SHMSTORE_HOME=/opt PMIX_MCA_gds_shmstore_numa=" None " shmstore check
}

@test "check: a misspelt parameter in a file, and a bad value" {
    export PMIX_MCA_mca_base_param_files="$BATS_TEST_TMPDIR/params.conf"
    printf '# comment\ngds_shmstore_numma = none\n' >"$PMIX_MCA_mca_base_param_files"
    finds misspelt-parameter "numma in $PMIX_MCA_mca_base_param_files" gds_shmstore_numa. shmstore
    echo 'gds_shmstore_max_size = lots' >"$PMIX_MCA_mca_base_param_files"
    finds bad-value "'lots'" "a size such as" shmstore
    holds '.problems | length == 1'
}

@test "check: gets that are not direct, and a segment that does not fit" {
    PMIX_MCA_gds_shmstore_direct_get=off run -0 shmstore check --json
    holds '.job.attached and .job.direct_gets == 0 and [.notes[].id] == ["direct-get-off"]'
    PMIX_MCA_gds_shmstore_max_size=100 finds plugin-complains max_size limit shmstore
    holds '.job.ran and .job.attached == false and (.problems | length) == 1'
}

@test "check: a get that cannot be rebound is a note, since the store still works" {
    LD_PRELOAD="$BUILD/tests/tools/no_mprotect.so" run -0 shmstore check --json
    holds '.job.attached and .job.direct_gets == 0 and [.notes[].id] == ["direct-get-off"] and
        (.notes[0].cause | contains("Permission denied"))'
}

@test "check: under mpirun, one report for all ranks" {
    run -0 --separate-stderr shmstore run -- mpirun -n 3 shmstore check --json
    [ "$(jq -c '[.ok, .job.server, .job.rank, .job.direct_gets >= 2]' <<<"$output")" = \
        '[true,"launcher",0,true]' ]
}

@test "check: under a launcher, a registration through hash gets a note with its reason" {
    run -0 --separate-stderr launch --nodes 2 --quirk renamed -- shmstore check --json
    output="$(jq -s . <<<"$output")"
    holds 'map([.job.rank, .job.attached, .notes[].id]) == [[0, true, "registered-through-hash"]]'
    holds 'any(.[].notes[]; .cause | contains("because of maps that do not give this node its ranks"))'
    run -0 launch --nodes 2 --quirk renamed -- env PMIX_MCA_gds_shmstore_verbose=1 "$BUILD/tests/setups/rank"
    [[ "$output" == *"is registered through hash, because of maps"* ]]
    run -0 --separate-stderr launch --nodes 2 -- shmstore check --json
    holds '.job.attached and .notes == []'
}

# bats test_tags=sweep
@test "check: a launcher's server that lacks the ranks' setting" {
    finds server-lacks-shmstore "the ranks' settings select shmstore" "shmstore enable" \
        env -u PMIX_MCA_gds_shmstore_enable mpirun -n 2 env PMIX_MCA_gds=shmstore,hash shmstore
    holds '.job.ran and .job.attached == false'
    PMIX_MCA_gds="hash" finds server-lacks-shmstore "offers only hash" PMIxEnv \
        launch --nspace slurm.pmix.1.0 -- env PMIX_MCA_gds_shmstore_numa=none shmstore
    holds '[.notes[].id] == ["server-parameter"]'
    PMIX_MCA_gds="hash" finds server-lacks-shmstore "offers only hash" PMIxEnv \
        launch --nspace slurm.pmix.1.0 -- env PMIX_MCA_gds_shmstore_quiet=0 shmstore
    holds '.notes == []'
}

@test "check: a rank that fails leaves its launcher time to read the report" {
    cd "$BATS_TEST_TMPDIR"
    PMIX_MCA_gds="hash" run -0 launch --ranks 1 -- sh -c '! shmstore check --json >report && touch ended'
    jq -e '.problems[0].id == "server-lacks-shmstore"' report
    # A lower bound, which a busy machine cannot break.
    (($(date -r ended +%s%3N) - $(date -r report +%s%3N) >= 500))
}

@test "check: an outer job's address does not count as this server's offer" {
    PMIX_MCA_gds=shmstore finds server-lacks-shmstore "offers only hash" "shmstore run" \
        "$BUILD/tests/host/launch" --ranks 1 -- env PMIX_MCA_gds="hash" \
        "$BUILD/tests/host/launch" --ranks 1 -- env PMIX_MCA_gds=shmstore shmstore
}

@test "check: a rank that differs from the one before makes its own report" {
    PMIX_MCA_gds=shmstore run -1 --separate-stderr launch --nodes 2 --keep-going -- sh -c \
        '[ "$PMIX_RANK" -lt 2 ] || unset PMIX_MCA_mca_base_component_path; shmstore check --json'
    [ "$(jq -sc 'map([.job.rank, .problems[].id]) | sort' <<<"$output")" = \
        '[[0],[2,"plugin-not-on-path"]]' ]
}
