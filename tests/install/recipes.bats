#!/usr/bin/env bats
# make dist, make rpm and make modulefile.

load ../common
load ../mpi/jobs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset PMIX_MCA_mca_base_component_path
}

# make_in SOURCES ARGUMENT...: the results go to out/, not to the build folder.
make_in() {
    MAKEFLAGS='' make -s -C "$1" BUILD="$BATS_TEST_TMPDIR/out" "${@:2}"
}

require_checkout() {
    [ ! -e "$SOURCE/.git" ] || git -C "$SOURCE" rev-parse 2>/dev/null ||
        skip "git cannot read this checkout"
}

@test "dist: the unpacked archive gives the same archive again, and the recipes have its checksum" {
    require_checkout
    make_in "$SOURCE" dist
    mv out/dist first
    tar -xf first/shmstore-*.tar.gz
    make_in shmstore-*/ dist
    cmp first/shmstore-*.tar.gz out/dist/shmstore-*.tar.gz

    checksum="$(sha256sum first/shmstore-*.tar.gz | cut -d' ' -f1)"
    for recipe in first/*.eb first/spack/packages/shmstore/package.py; do
        grep -q "$checksum" "$recipe"
        python3 -c 'import ast, sys; ast.parse(sys.stdin.read())' <"$recipe"
    done
    run -1 grep -rE '@[A-Z0-9]+@' first/*.{eb,spec} first/spack
}

# bats test_tags=sweep
@test "rpm: rpmlint passes it, and its unpacked files serve an MPI job" {
    type rpmbuild rpmlint &>/dev/null || skip "rpm and rpmlint are not installed"
    require_checkout
    require_system_pmix
    # Debian's packages are not in RPM's database.
    make_in "$SOURCE" rpm RPMFLAGS="--nodeps --quiet --define 'optflags -O0'"
    run -0 rpmlint --config "$SOURCE/packaging/rpmlint.toml" out/rpm/{SRPMS,RPMS/*}/*.rpm
    [[ "$output" == *" 0 errors, 0 warnings"* ]]

    rpm2cpio out/rpm/RPMS/*/shmstore-[0-9]*.rpm | cpio --extract --make-directories --quiet
    launch bounded usr/bin/shmstore run -- mpirun -n 2 "$JOB"
    expect_on_shmstore 2
}

@test "modulefile: it gives the commands and the library of a prefix with a space" {
    [ -e /usr/share/modules/init/bash ] || skip "Environment Modules is not installed"
    local prefix="$BATS_TEST_TMPDIR/my prefix"
    MAKEFLAGS='' make -s -C "$SOURCE" BUILD="$BUILD" install PREFIX="$prefix"
    make_in "$SOURCE" modulefile PREFIX="$prefix"
    run -0 bash -ec '. /usr/share/modules/init/bash; module use out/modulefiles; module load shmstore
        command -v shmstore; pkg-config --exists shmstore; shmstore check'
    [[ "${lines[0]}" = "$prefix/bin/shmstore" && "${lines[-1]}" = "shmstore can work here, but it is off." ]]
}
