#!/usr/bin/env bats
# `shmstore enable` and `disable`. PMIx's own variables move its folders into the test's.
# shellcheck disable=SC2154 # run sets stderr

load tools

LINE="gds_shmstore_enable = 1"
QUIET_LINE="pmix_mca_base_component_show_load_errors = 0"

setup() {
    unset PMIX_MCA_mca_base_component_path
    SITE="$(realpath "$BATS_TEST_TMPDIR")/site"
    export HOME="$BATS_TEST_TMPDIR/my home" PMIX_SYSCONFDIR="$SITE/etc" PMIX_PKGLIBDIR="$SITE/lib/pmix"
    mkdir -p "$HOME/.pmix" "$SITE"/{etc,lib/pmix}
    find "$(pkg-config --variable=libdir pmix)/pmix/" -name '*.so' ! -name '*shmstore*' \
        -exec cp -t "$PMIX_PKGLIBDIR" {} +
    export PMIX_SHMSTORE_ETC="$SITE"
    PMIX_FILE="$SITE/etc/pmix-mca-params.conf" SITE_FILE="$SITE/etc/shmstore.conf"
    USER_FILE="$HOME/.pmix/mca-params.conf"
    FILES_BEFORE="$(all_files)"
}

all_files() {
    find "$SITE" "$HOME" ! -type d ! -name '*.conf' | sort
}

# store_is NAME: a plain job, with no variable of ours, runs on that store.
store_is() {
    local segment=yes
    [ "$1" != hash ] || segment=no
    [[ "$(launch --ranks 1 -- "$BUILD/tests/setups/rank")" == *" segment=$segment"* ]]
}

# edits BEFORE ENABLED DISABLED: the user's file at each step, as printf formats. ENABLED is what
# comes before QUIET_LINE.
edits() {
    printf %b "$1" >"$USER_FILE"
    shmstore enable --user
    cmp "$USER_FILE" <(printf %b "$2$QUIET_LINE\n")
    store_is shmstore
    shmstore disable --user
    cmp "$USER_FILE" <(printf %b "$3")
}

# refuses MESSAGE: enable --user fails with that message, and places no loader.
refuses() {
    run -1 --separate-stderr shmstore enable --user
    [[ "$stderr" == "shmstore: "*"$1"* && -z "$output" ]]
    [ "$(all_files)" = "$FILES_BEFORE" ]
}

@test "enable: for the machine and for a user, twice, and disable leaves nothing" {
    for scope in "" --user; do
        store_is hash
        run -0 --separate-stderr shmstore enable $scope
        [[ "$output" == "Linked "*"Copied the loader "*"Set $LINE in "*"is now enabled"* ]]
        store_is shmstore
        PMIX_MCA_gds="hash" store_is hash
        run -0 --separate-stderr shmstore enable $scope
        [[ "$output" == "shmstore was already enabled for "* ]]

        run -0 shmstore disable $scope
        [[ "$output" == "Removed gds_shmstore_enable from "*"Removed "*"is now disabled"* ]]
        run -0 shmstore disable $scope
        [[ "$output" == "shmstore was already disabled for "* ]]
        [[ "$(all_files)" = "$FILES_BEFORE" && ! -e "$SITE_FILE" && ! -e "$USER_FILE" ]]
    done
}

@test "enable: --user places both names without a warning, and disable puts ~/.pmix back" {
    mkdir "$HOME/.pmix/components"
    printf '# mine\na = 1\n' >"$USER_FILE"
    cp -a "$HOME/.pmix" "$BATS_TEST_TMPDIR/before"
    shmstore enable --user
    cmp "$PLUGIN" "$HOME/.pmix/components/pmix_mca_gds_shmstore.so"
    cmp "$PLUGIN" "$HOME/.pmix/components/mca_gds_shmstore.so"
    run -0 --separate-stderr launch --ranks 1 -- "$BUILD/tests/setups/rank"
    [[ "$output" == *" segment=yes"* && -z "$stderr" ]]
    shmstore disable --user
    diff --recursive --no-dereference "$BATS_TEST_TMPDIR/before" "$HOME/.pmix"
}

@test "enable: --user leaves out the old name where load errors are asked for" {
    echo "mca_base_component_show_load_errors = 1" | tee "$BATS_TEST_TMPDIR/before" >"$USER_FILE"
    run -0 --separate-stderr shmstore enable --user
    [[ "$stderr" == "shmstore: $USER_FILE:1 has "*"ranks on PMIx 3.2 to 4.2.0 are left out"* ]]
    [ ! -e "$HOME/.pmix/components/mca_gds_shmstore.so" ]
    store_is shmstore
    shmstore disable --user
    cmp "$BATS_TEST_TMPDIR/before" "$USER_FILE"
}

@test "enable: --user says so if libpmix was built to ignore ~/.pmix, and changes nothing" {
    local copy="$SITE/lib/libpmix.so.2"
    LC_ALL=C sed 's|/\.pmix/|/.none/|g' "$(pkg-config --variable=libdir pmix)/libpmix.so.2" >"$copy"
    FILES_BEFORE="$(all_files)"
    LD_LIBRARY_PATH="${copy%/*}" refuses "$copy was built to ignore ~/.pmix"
    run -1 shmstore enable --user --pmix "$copy"
    [[ "$output" == "shmstore: $copy was built to ignore ~/.pmix: "*"without --user"* ]]
    [ -z "$(ls -A "$HOME/.pmix")" ]

    LD_LIBRARY_PATH="${copy%/*}" shmstore enable
    LD_LIBRARY_PATH="${copy%/*}" store_is shmstore
}

@test "enable: every other byte of the file stays" {
    edits 'a = 1' "a = 1\n$LINE\n" 'a = 1\n'
    edits '# note' "# note\n$LINE\n" '# note\n'
    edits '# caf\xe9\r\na = 1\r\n' "# caf\xe9\r\na = 1\r\n$LINE\n" '# caf\xe9\r\na = 1\r\n'
    edits "\tgds_shmstore_enable=off\r\na = 1\n" "a = 1\n$LINE\n" 'a = 1\n'
    edits "$LINE\na = 1\n--mca pmix_gds_shmstore_enable 0\n" "a = 1\n$LINE\n" 'a = 1\n'
    edits 'gds_shmstore_enable = Yes \na = 1' 'gds_shmstore_enable = Yes \na = 1\n' 'a = 1\n'
    local inert="# $LINE\n// $LINE\n/*\n$LINE\n*/\na = $LINE\ngds_shmstore_enabled = 1\n"
    edits "$inert" "$inert$LINE\n" "$inert"
}

@test "enable: a link stays a link, and its file keeps its mode and owner" {
    echo "a = 1" >"$HOME/real"
    chmod 640 "$HOME/real"
    [ "$(id -u)" != 0 ] || chown 65534:65534 "$HOME/real"
    ln -s ../real "$USER_FILE"
    before="$(stat -c '%a %u %g' "$HOME/real")"
    shmstore enable --user
    [[ -L "$USER_FILE" && "$(<"$HOME/real")" = "a = 1"$'\n'"$LINE"$'\n'"$QUIET_LINE" ]]
    [ "$(stat -c '%a %u %g' "$HOME/real")" = "$before" ]
}

@test "enable: what it makes for the machine, every user can read" {
    rmdir "$SITE/etc"
    (umask 077 && shmstore enable)
    [ -z "$(find "$SITE/etc" "$SITE/lib/pmix/${PLUGIN##*/}" ! -perm -o=r)" ]
}

@test "enable: a file that it must not or cannot edit is refused, and nothing changes" {
    install -m 444 /dev/null "$USER_FILE"
    refuses "is read-only"
    chmod 644 "$USER_FILE"
    printf 'a = 1\n/* open\n' >"$USER_FILE"
    refuses "comment that never ends"
    echo "a = 1" | iconv -t UTF-16 >"$USER_FILE"
    refuses "save it as UTF-8"
    truncate -s 2M "$USER_FILE"
    refuses "File too large"
    ln -sf missing "$USER_FILE"
    refuses "link to a file that does not exist"
    rm "$USER_FILE" && mkdir "$USER_FILE"
    refuses "not a regular file"
    rmdir "$USER_FILE" && mkfifo "$USER_FILE"
    refuses "not a regular file"
    HOME='' refuses "set HOME"
}

@test "enable: without the right to write, it points to --user; under sudo, --user is refused" {
    require_root "changes the user"
    touch "$SITE_FILE"
    chown 65534 "$SITE_FILE"
    run -1 setpriv --bounding-set=-dac_override shmstore enable
    [[ "$output" == "shmstore: cannot write $SITE_FILE: Permission denied;"*"--user"* ]]
    chown 65534 "$HOME"
    refuses "without sudo"
}

@test "enable: a gds line that defeats it, or that stops PMIx 3, is pointed out and kept" {
    for stores in hash ^shmstore,ds12; do
        printf '# note\ngds = %s\n' "$stores" >"$PMIX_FILE"
        run -1 --separate-stderr shmstore enable --user
        [[ "$stderr" == "shmstore: $PMIX_FILE:2 has 'gds = $stores', so shmstore stays off"* ]]
        store_is hash
    done
    echo "gds = ^ds12" >"$PMIX_FILE"
    run -0 --separate-stderr shmstore enable --user
    [ -z "$stderr" ]
    store_is shmstore

    echo "gds = shmstore" >>"$USER_FILE"
    run -0 --separate-stderr shmstore enable --user
    [[ "$stderr" == "shmstore: $USER_FILE:3 has 'gds = shmstore'"*"can stop a PMIx"* ]]
    run -1 --separate-stderr shmstore disable --user
    [[ "$stderr" == *"so shmstore stays on"* ]]
    store_is shmstore
}

@test "enable: a user can opt out of the machine's setting, and in again" {
    shmstore enable
    shmstore disable --user
    store_is hash
    shmstore enable --user
    store_is shmstore
}

@test "enable: jobs run on when the prefix is gone, and a new prefix takes over" {
    copy_command old
    copy_plugin
    "$PREFIX/bin/shmstore" enable
    store_is shmstore
    rm -r "$PREFIX"
    [ -z "$(find "$PMIX_PKGLIBDIR" -xtype l)" ]
    store_is hash
    shmstore enable
    store_is shmstore
}

@test "enable: a loader that a package has installed is neither replaced nor removed" {
    ln -s "$(realpath "$PLUGIN")" "$PMIX_PKGLIBDIR"
    run -0 --separate-stderr shmstore enable
    [[ "${lines[0]}" == "Set $LINE in "* ]]
    shmstore disable
    [ -L "$PMIX_PKGLIBDIR/${PLUGIN##*/}" ]

    copy_command other
    copy_plugin
    run -1 "$PREFIX/bin/shmstore" enable
    [[ "$output" == *"belongs to another installation"* && ! -e "$SITE_FILE" ]]
}

@test "enable: --pmix takes a prefix, a folder or the library, and refuses anything else" {
    local library
    library="$(realpath "$(pkg-config --variable=libdir pmix)/libpmix.so")"
    install -D "$library" "$HOME/pmix/lib/libpmix.so.2"
    for place in "$HOME/pmix"{,/lib,/lib/libpmix.so.2}; do
        run -0 --separate-stderr shmstore enable --pmix "$place"
        [[ "${lines[-1]}" == *"enabled for PMIx $PMIX_MAJOR."*"/pmix/lib/libpmix.so.2)." ]]
    done
    run -1 shmstore enable --pmix "$SITE"
    [[ "$output" == *"there is no libpmix.so.2 and no Open MPI in $SITE"* ]]
    run -1 shmstore enable --pmix "$BUILD/lib/libshmstore.so"
    [[ "$output" == *"is not a libpmix" ]]
}
