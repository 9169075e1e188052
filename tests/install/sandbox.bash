# A throw-away copy of this machine, with a built checkout in /checkout and no other.
# shellcheck shell=bash

load ../cluster/namespaces

BUILT_CHECKOUT="$BATS_FILE_TMPDIR/checkout.tar"
# shellcheck disable=SC2034 # a build on a busy machine takes longer than a job
TIME_LIMIT=500

start_sandbox() {
    mkdir -p "$BATS_TEST_TMPDIR/sandbox"
    start_namespaces "$BATS_TEST_DIRNAME/boot-sandbox" "$BATS_TEST_TMPDIR/sandbox" \
        "$SOURCE" "$(realpath "$BUILD")"
    await inside test -e /this-is-the-sandbox -a ! -e /old/proc 2>/dev/null
    inside test -x /usr/bin/make -a -d /var/lib/dpkg || skip "/usr or /var is a mount of its own"
    inside umount --lazy /src
    inside mkdir /checkout
}

# What a clone would hold.
pack_sources() {
    tar -C "$SOURCE" --exclude=./{.git,build,'build-*'} \
        --exclude="./$(realpath --relative-to="$SOURCE" "$BUILD")" --create .
}

# Deletes the files of every package that only the tests need, but for the system's own tools.
delete_test_tools() {
    DEPS="test lint tools rigs" "$SOURCE/packaging/install-deps" --list |
        grep -vxE 'mount|util-linux' | { xargs dpkg-query --listfiles 2>/dev/null || true; } |
        grep ^/ | inside xargs -d '\n' sh -c 'find "$@" -maxdepth 0 ! -xtype d -delete; true' sh
    inside sh -c '! command -v mpicc && ! command -v jq && ! test -e /usr/include/cmocka.h'
}

# Every test starts from this one build, so each shows that `make install` needs no test tool.
build_checkout() {
    start_sandbox
    pack_sources | inside tar -C /checkout --extract
    delete_test_tools 2>/dev/null
    in_checkout make -s -j2 install DESTDIR=/tmp/unused
    inside tar -C /checkout --create . >"$BUILT_CHECKOUT.partial"
    mv "$BUILT_CHECKOUT.partial" "$BUILT_CHECKOUT"
    stop_namespaces
}

require_sandbox() {
    require_namespaces "the tests install into an overlay of /"
    require_system_pmix
    [ -e "$BUILT_CHECKOUT" ] || build_checkout
    start_sandbox
    inside tar -C /checkout --extract <"$BUILT_CHECKOUT"
    inside install /dev/stdin /tmp/job <"$JOB"
    inside install /dev/stdin /tmp/count-gets <"$COUNT_GETS"
}

in_checkout() {
    inside env -C /checkout "$@"
}

remove_checkout() {
    inside rm -r /checkout
}
