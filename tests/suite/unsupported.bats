#!/usr/bin/env bats
# The build against a PMIx that shmstore does not know.

load ../common

# pretend_pmix MAJOR MINOR RELEASE: it has no other header, as an unknown PMIx may lack any of them.
pretend_pmix() {
    printf '#define PMIX_VERSION_%s %sL\n' MAJOR "$1" MINOR "$2" RELEASE "$3" \
        >"$BATS_TEST_TMPDIR/pmix_version.h"
    printf '%s\n' "Name: pmix" "Description: pretended" "Version: $1.$2.$3" \
        "Cflags: -I$BATS_TEST_TMPDIR" >"$BATS_TEST_TMPDIR/pmix.pc"
}

@test "an unsupported PMIx stops the build with a message that names the supported ones" {
    for version in "3 2 5" "4 1 2" "4 2 1" "6 2 0" "7 1 0" "8 0 0"; do
        # shellcheck disable=SC2086 # three words
        pretend_pmix $version
        PKG_CONFIG_PATH="$BATS_TEST_TMPDIR" MAKEFLAGS='' \
            run -2 make -s -C "$SOURCE" BUILD="$BATS_TEST_TMPDIR/build"
        [[ "$(grep -m1 error: <<<"$output")" == *"unsupported PMIx"*4.2*5.0*6.0*6.1*7.0* ]]
    done
}
