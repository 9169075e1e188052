# A cluster on which users bring programs with many kinds of libpmix.
# shellcheck shell=bash disable=SC2154 # `run` sets $output and $stderr

load ../common
# The rig looks for its files beside the test.
RIG="$SOURCE/tests/cluster"
BATS_TEST_DIRNAME="$RIG" load cluster

STACKS="$BUILD/stacks"
PROGRAMS="$BATS_FILE_TMPDIR/programs"

require_stacks() {
    [ -e "$STACKS/complete" ] || skip "needs conda-forge's MPI stacks: make stacks, with micromamba"
}

link_rank() {
    cc -o "$PROGRAMS/bin/$1" "$BUILD"/obj/tests/{setups/rank,mpi/report}.o "${@:2}"
}

link_system_programs() {
    local libdir optional=()
    libdir="$(pkg-config --variable=libdir pmix)"
    cp "$BUILD/tests/setups/rank" "$PROGRAMS/bin/rank-shared"
    # pkg-config does not say which libraries the archive's components need.
    ! grep -q munge_encode "$libdir/libpmix.a" || optional+=(-l:libmunge.so.2)
    ! grep -q ZSTD_compress "$libdir/libpmix.a" || optional+=(-l:libzstd.so.1)
    ! grep -q smtp_version "$libdir/libpmix.a" || optional+=(-l:libesmtp.so.6)
    link_rank rank-static "$libdir/libpmix.a" -lhwloc -levent_core -levent_pthreads -lm -lz \
        "${optional[@]}"
    LC_ALL=C sed 's/libpmix\.so\.2/libpmiz.so.2/' "$libdir/libpmix.so" >"$PROGRAMS/lib/libpmiz.so.2"
    link_rank rank-renamed "$PROGRAMS/lib/libpmiz.so.2" -Wl,-rpath,"$SHARED/lib"
}

# A stack without Open MPI lends its libpmix to the system's.
compile_stack_programs() {
    local stack libraries
    for stack in "$STACKS"/opt/pmix-*; do
        libraries=(-I"$stack/include" "$stack/lib/libmpi.so")
        [ -e "$stack/lib/libmpi.so" ] ||
            read -ra libraries <<<"$(mpicc --showme:compile) $(mpicc --showme:link) \
                -Wl,--no-as-needed,--allow-shlib-undefined $stack/lib/libpmix.so.2"
        cc -o "$PROGRAMS/bin/job-${stack##*-}" -I"$SOURCE" -D_GNU_SOURCE \
            "$SOURCE"/tests/mpi/{job,report}.c "${libraries[@]}" \
            -Wl,-rpath-link,"$stack/lib" -Wl,-rpath,"/opt/${stack##*/}/lib"
    done
}

make_programs() {
    mkdir -p "$PROGRAMS"/{bin,lib}
    link_system_programs
    [ ! -e "$STACKS/complete" ] || compile_stack_programs
    # shellcheck disable=SC2016 # the script expands it
    printf '#!/bin/sh\neval "$HIDDEN"\n' >"$PROGRAMS/bin/hiding-script"
    chmod -R a+rx "$PROGRAMS"
}

# [IMAGE=FOLDER] start_site
start_site() {
    require_cluster
    [ -e "$PROGRAMS" ] || make_programs
    BATS_TEST_DIRNAME="$RIG" fill_share
    cp -a "$PROGRAMS"/* "$SHARE"
    mkdir "$BATS_TEST_TMPDIR/scratch"
    start_namespaces env IMAGE="${IMAGE:-}" "$SOURCE/tests/setups/boot" "$SHARE" \
        "$BATS_TEST_TMPDIR/scratch" "$STACKS/opt" /etc "$(dirname "$(pmix_path pkglibdir)")" \
        "$(pmix_path sysconfdir)"
    await test -e "$SHARE/booted"
}

# After start_site: a launcher on conda's PMIx 5.0.2 gets its server's build.
add_stack_build() {
    cp "$STACKS/build/lib/shmstore/pmix-5.0.2.so" "$SHARE/lib/shmstore"
}

# runs_on shmstore|hash [NAME=VALUE...] LAUNCHER...: both ranks of alice's job finish on that store.
runs_on() {
    local segment=yes
    [ "$1" = shmstore ] || segment=no
    echo "on $*"
    launch as_alice "${@:2}"
    expect_reports 2 " [01]/2 .* segment=$segment\$"
}

# A server says at most one line for a job, and nobody else says any.
expect_few_lines() {
    (($(grep -c '^shmstore: ' <<<"$stderr") <= $1))
}
