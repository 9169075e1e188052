# shellcheck shell=bash

load ../common

export PATH="$BUILD/bin:$BUILD/tests/tools:$BUILD/tests/host:$PATH"

# holds FILTER: the JSON in $output satisfies it.
holds() {
    # shellcheck disable=SC2154 # run sets it
    jq -e "$1" <<<"$output" >/dev/null
}

# copy_command NAME: a prefix in $PREFIX that has the command, and an empty lib/pmix.
copy_command() {
    PREFIX="$(realpath "$BATS_TEST_TMPDIR")/$1"
    mkdir -p "$PREFIX/bin" "$PREFIX/lib/pmix"
    cp "$BUILD/bin/shmstore" "$PREFIX/bin"
}

# Adds the loader and its sides to that prefix.
copy_plugin() {
    cp "$PLUGIN" "$PREFIX/lib/pmix"
    install -D -t "$PREFIX/lib/shmstore" "$PLUGIN_BUILD" "$RANK_SIDE"
    cp -a "${RANK_SIDE%/*}/old-pmix" "$PREFIX/lib/shmstore"
}

require_no_installed_plugin() {
    [ ! -e "$(pkg-config --variable=libdir pmix)/pmix/${PLUGIN##*/}" ] ||
        skip "an installed shmstore hides this build's"
}
