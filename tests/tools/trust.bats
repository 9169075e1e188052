#!/usr/bin/env bats
# Root loads no file that an ordinary user can change: `enable` refuses it, a root server declines
# it, and `check` says why. PMIx's own variables move its folders into the test's.
# shellcheck disable=SC2016,SC2154 # a rank's shell expands a variable; run sets stderr

load tools

STRANGER=1234
AS_STRANGER=(setpriv --reuid "$STRANGER" --regid "$STRANGER" --clear-groups)

# A folder that other users can enter, which the build folder and bats's own may not be.
setup() {
    require_root "gives files to other users"
    require_no_installed_plugin
    STAGE="$(realpath "$(mktemp -d /tmp/trust.XXXXXX)")"
    PREFIX="$STAGE/opt/shmstore" LINK="$STAGE/site/lib/shmstore"
    LOADER="$PREFIX/lib/pmix/${PLUGIN##*/}" OWN_BUILD="$PREFIX/lib/shmstore/${PLUGIN_BUILD##*/}"
    OWN_RANK_SIDE="$PREFIX/lib/shmstore/${RANK_SIDE##*/}"
    export HOME="$STAGE/home" TMPDIR="$STAGE/tmp" PATH="$PREFIX/bin:$STAGE/bin:$PATH"
    export PMIX_SHMSTORE_ETC="$STAGE/site"
    export PMIX_SYSCONFDIR="$STAGE/site/etc" PMIX_PKGLIBDIR="$STAGE/site/lib/pmix"
    export HWLOC_SYNTHETIC=pu:2 # discovering the machine is most of a short rank's time
    unset PMIX_MCA_mca_base_component_path
    umask 022
    install -d "$STAGE" "$HOME" "$PMIX_SYSCONFDIR" "$PMIX_PKGLIBDIR"
    install -d -m 1777 "$TMPDIR"
    install -D -t "$STAGE/bin" "$BUILD"/tests/{host/launch,setups/rank}
    install -D -t "$PREFIX/bin" "$BUILD/bin/shmstore"
    install -D "$PLUGIN" "$LOADER"
    install -D -t "$PREFIX/lib/shmstore" "$PLUGIN_BUILD" "$RANK_SIDE"
    cp -a "${RANK_SIDE%/*}/old-pmix" "$PREFIX/lib/shmstore"
    find "$(pkg-config --variable=libdir pmix)/pmix/" -name '*.so' \
        -exec install -t "$PMIX_PKGLIBDIR" {} +
    cd "$STAGE" || return
}

teardown() {
    [ -z "${STAGE:-}" ] || rm -rf "$STAGE"
}

# serves [COMMAND...]: both ranks of a job read a segment, and nothing is printed.
serves() {
    run -0 --separate-stderr "$@" launch --ranks 2 -- rank
    [[ "$(grep -c ' segment=yes' <<<"$output")" = 2 && -z "$stderr" ]]
}

# declines CAUSE [COMMAND...]: the job runs without the build, and one line has cause and cure.
declines() {
    run -0 --separate-stderr "${@:2}" launch --ranks 2 -- sh -c \
        '! grep -F shmstore/pmix- "/proc/$LAUNCH_SERVER_PID/maps" 2>/dev/null && exec rank'
    [[ "$(grep -c ' segment=no' <<<"$output")" = 2 && "${#stderr_lines[@]}" = 1 ]]
    [[ "$stderr" == "shmstore: not used on "*": $1; "*"only root or the owner of libpmix"* ]]
}

# refuses CAUSE COMMAND...: it fails with cause and cure, and changes nothing.
refuses() {
    local before
    before="$(find site home -printf '%p %l %C@\n')"
    run -1 --separate-stderr "${@:2}"
    [[ "$stderr" == "shmstore: "*": $1; "*"only root or the owner of libpmix"* && -z "$output" ]]
    [ "$(find site home -printf '%p %l %C@\n')" = "$before" ]
}

# explains CAUSE COMMAND...: that check has just this problem.
explains() {
    run -1 --separate-stderr "${@:2}" check --json
    CAUSE="$1" holds '.job.attached == false and [.problems[].id] == ["untrusted-plugin"] and
        (.problems[0] | (.cause | contains(env.CAUSE)) and (.cure | contains("only root or")))'
}

# all_object CAUSE: to an installation that has been enabled.
all_object() {
    refuses "$1" shmstore enable
    declines "$1"
    explains "$1" shmstore
}

# for_each_fault FUNCTION PATH...: calls it with the cause, while one path after another has a fault.
for_each_fault() {
    local path
    for path in "${@:2}"; do
        chown "$STRANGER" "$path"
        "$1" "$path belongs to user $STRANGER"
        chown 0:0 "$path"
        chmod g+w "$path"
        "$1" "$path is writable for its group"
        chmod g-w,o+w "$path"
        "$1" "$path is writable for all"
        chmod o-w "$path"
    done
}

# libpmix_of USER: the programs load a copy that is that user's.
libpmix_of() {
    install -D -o "$1" "$(pkg-config --variable=libdir pmix)/libpmix.so.2" pmix/libpmix.so.2
    ln -s libpmix.so.2 pmix/libpmix.so
    export LD_LIBRARY_PATH="$STAGE/pmix"
}

# plant FILE: a user's library, which makes the file `loaded` when it is.
plant() {
    cc -shared -fPIC -o "$1" -x c - <<<'#include <fcntl.h>
        __attribute__((constructor)) static void mark(void) { creat("loaded", 0644); }'
    chown "$STRANGER" "$1"
}

@test "trust: enable refuses a prefix or a plugin folder that a user can write" {
    refused() {
        refuses "$1" shmstore enable
    }
    for_each_fault refused "$OWN_BUILD" "$OWN_RANK_SIDE" "$LOADER" \
        "$PREFIX"{/lib/shmstore,/lib/pmix,/lib,} "$STAGE"{/opt,,/site/lib/pmix,/site}
    shmstore enable
    serves
}

# bats test_tags=sweep
@test "trust: a root server declines a build that a user can write, and check says why" {
    shmstore enable
    for_each_fault all_object "$OWN_BUILD" "$PREFIX/lib/shmstore" "$STAGE"/{opt,site/lib} \
        "$PMIX_PKGLIBDIR/${PLUGIN##*/}"
    serves
}

@test "trust: root runs nothing of a user's build, under any way to switch it on" {
    plant "$OWN_BUILD"
    local cause="$OWN_BUILD belongs to user $STRANGER"
    declines "$cause" shmstore run --
    declines "$cause" env PMIX_MCA_gds=shmstore PMIX_MCA_mca_base_component_path="${LOADER%/*}"
    explains "$cause" shmstore
    [ ! -e loaded ]
    chown 0 "$OWN_BUILD"
    shmstore run -- launch --ranks 1 -- true
    [ -e loaded ]
}

@test "trust: root runs nothing of a user's rank side" {
    plant "$OWN_RANK_SIDE"
    run -0 --separate-stderr shmstore run -- launch --ranks 2 -- rank
    [ "$(grep -c ' segment=no' <<<"$output")" = 2 ]
    explains "$OWN_RANK_SIDE belongs to user $STRANGER" shmstore
    [ ! -e loaded ]
    chown 0 "$OWN_RANK_SIDE"
    shmstore run -- launch --ranks 1 -- rank
    [ -e loaded ]
}

@test "trust: enable looks at every build, and a server at its own" {
    shmstore enable
    local other="$PREFIX/lib/shmstore/pmix-9.0.0.so"
    install -o "$STRANGER" /dev/null "$other"
    refuses "$other belongs to user $STRANGER" shmstore enable
    serves
    run -0 shmstore check --json
    holds '.job.attached and [.notes[].id] == ["untrusted-plugin"]'
}

@test "trust: a sticky folder is fine, but not what a user has put there" {
    chmod 1777 "$STAGE/opt" "$STAGE/site/lib" "$PREFIX/lib/shmstore"
    shmstore enable
    serves
    chown --no-dereference "$STRANGER" "$LINK"
    all_object "$LINK belongs to user $STRANGER"
    chown --no-dereference 0 "$LINK"
    chown "$STRANGER" "$STAGE/opt"
    all_object "$STAGE/opt belongs to user $STRANGER"
    chown 0 "$STAGE/opt"
    ln "$OWN_BUILD" second-name
    all_object "$OWN_BUILD is a hard link that another user may have made"
}

@test "trust: the way through a link counts, and not only where it ends" {
    mkdir store detour
    mv "$OWN_BUILD" store/build.so
    ln -s "$STAGE/detour/../store/./build.so" detour/link
    ln -s ../../../../detour/link "$OWN_BUILD"
    shmstore enable
    serves
    for_each_fault all_object "$STAGE/detour"
    chown "$STRANGER" store/build.so
    all_object "$STAGE/store/build.so belongs to user $STRANGER"
}

@test "trust: enable moves on from a prefix that is not trusted, and disable still works" {
    shmstore enable
    cp -a "$PREFIX" opt/sound
    chown -R "$STRANGER" "$PREFIX"
    declines "$PREFIX belongs to user $STRANGER"
    opt/sound/bin/shmstore enable
    serves
    chown -R "$STRANGER" opt site
    shmstore disable
    [ ! -L "$LINK" ]
}

@test "trust: the owner of libpmix is trusted, and nobody else" {
    libpmix_of "$STRANGER"
    chown -R "$STRANGER" opt site
    refuses "$STAGE/opt belongs to user $STRANGER" env -u LD_LIBRARY_PATH shmstore enable
    env -u LD_LIBRARY_PATH shmstore enable --pmix pmix
    "${AS_STRANGER[@]}" shmstore enable
    serves
    shmstore check
    chown 4321 "$OWN_BUILD"
    all_object "$OWN_BUILD belongs to user 4321"
    refuses "$OWN_BUILD belongs to user 4321" "${AS_STRANGER[@]}" shmstore enable
    [[ "$stderr" == *"add --user"* ]]
}

@test "trust: a user's own servers load the user's builds, but root's do not" {
    chown -R "$STRANGER" opt
    chmod -R g+w opt
    refuses "$STAGE/opt belongs to user $STRANGER" shmstore enable --user
    chown "$STRANGER" home
    serves "${AS_STRANGER[@]}" shmstore run --
    "${AS_STRANGER[@]}" shmstore enable --user
    serves "${AS_STRANGER[@]}"
    run -0 "${AS_STRANGER[@]}" shmstore check --json
    holds '.job.attached and .notes == []'
}

@test "trust: root can trust what its enable --user has made, under any umask" {
    (umask 0 && shmstore enable --user)
    serves
    chmod g+w home/.pmix
    refuses "$HOME/.pmix is writable for its group" shmstore enable --user
    declines "$HOME/.pmix is writable for its group"
}

@test "trust: a server that can become root again counts as root" {
    shmstore enable
    chown "$STRANGER" "$OWN_BUILD"
    local uids
    for uids in "0 $STRANGER $STRANGER" "$STRANGER 0 $STRANGER" "$STRANGER $STRANGER 0"; do
        run -0 --separate-stderr env UIDS="$uids" LD_PRELOAD="$BUILD/tests/tools/set_uids.so" \
            launch --ranks 1 -- true
        [[ "$stderr" == "shmstore: not used on "*"$OWN_BUILD belongs to user $STRANGER; "* ]]
    done
}

@test "trust: a user's check says why Slurm's server has declined" {
    shmstore enable
    chown "$STRANGER" "$OWN_BUILD"
    explains "$OWN_BUILD belongs to user $STRANGER" \
        launch --nspace slurm.pmix.1.0 --ranks 1 --uid "$STRANGER" -- shmstore
    install -m 755 /dev/null bin/slurmd
    run -1 "${AS_STRANGER[@]}" shmstore check --json
    holds '.job.attached and [.problems[].id] == ["untrusted-plugin"]'
}

@test "trust: in a user namespace, nobody is trusted only if it stands for the machine's root" {
    "${AS_STRANGER[@]}" unshare --map-root-user true || skip "user namespaces are not allowed"
    shmstore enable
    libpmix_of "$STRANGER"
    chown -R "$STRANGER" opt
    serves "${AS_STRANGER[@]}" unshare --map-root-user
    chown -R 4321 opt
    declines "$STAGE/opt belongs to user $(</proc/sys/kernel/overflowuid)" unshare --map-root-user
}
