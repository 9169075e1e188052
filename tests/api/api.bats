#!/usr/bin/env bats
# shmstore.h and its example, under real servers.

load ../common

setup() {
    export PMIX_MCA_gds=shmstore
}

on_two_nodes() {
    run -0 --separate-stderr "$BUILD/tests/host/launch" --nodes 2 --ranks 2 -- "$@"
}

case_passes() {
    on_two_nodes "$BUILD/tests/api/views" "$1"
    [ "$output" = $'passed\npassed\npassed\npassed' ]
}

wired_up() {
    [ "$(sort <<<"$output")" = "$(printf "rank %s read $1 addresses in place and $2 with PMIx_Get\n" \
        0 1 2 3)" ]
}

exported() {
    nm --dynamic --defined-only --with-symbol-versions "$1" | awk '$2 != "A" { print $3 }' | sort
}

@test "api: the example reads every address in place" {
    on_two_nodes "$BUILD/examples/wire-up"
    wired_up 4 0
    run -0 --separate-stderr mpirun -n 4 "$BUILD/examples/wire-up"
    wired_up 4 0
}

@test "api: the example falls back to PMIx_Get under hash, and without the plugin" {
    export PMIX_MCA_gds=hash
    on_two_nodes "$BUILD/examples/wire-up"
    wired_up 0 4
    unset PMIX_MCA_gds PMIX_MCA_mca_base_component_path
    on_two_nodes "$BUILD/examples/wire-up"
    wired_up 0 4
}

@test "api: C++ can use the header" {
    run -0 "$BUILD/tests/host/launch" --ranks 1 -- "$BUILD/tests/api/from-cpp"
    [ "$output" = "hello from C++" ]
}

@test "api: views show the newest bytes, aligned, also with the direct get off" {
    case_passes values
    PMIX_MCA_gds_shmstore_direct_get=0 case_passes values
}

@test "api: views respect scopes, and ignore private values" {
    case_passes visibility
}

@test "api: NOT_FOUND and NOT_BYTES leave gaps in a range" {
    case_passes gaps
}

@test "api: bad arguments are INVALID, and every status has its own text" {
    case_passes invalid
}

@test "api: INACTIVE before init, after finalize, for another namespace and under hash" {
    case_passes inactive
    PMIX_MCA_gds="hash" case_passes not-served
}

@test "api: a segment that was given up yields no outdated view, and keeps the earlier ones" {
    PMIX_MCA_gds_shmstore_max_size=1M case_passes given-up
}

@test "api: views outlive fences, compaction and finalize, and release unmaps them" {
    case_passes lifetime
}

@test "api: open reports NO_MEMORY, and a repeated view does not allocate" {
    case_passes allocation
}

@test "api: the library exports the header's calls, versioned, and nothing else" {
    declared="$(grep -oE '\<shmstore_[a-z_]+\(' "$SOURCE/include/shmstore.h" | tr -d '(' | sort -u)"
    run -0 exported "$BUILD/lib/libshmstore.so"
    [ "$(sed -n 's/@@SHMSTORE_[0-9.]*$//p' <<<"$output" | sort)" = "$declared" ]
    [ "${#lines[@]}" = "$(wc -l <<<"$declared")" ]
    readelf --dynamic "$BUILD/lib/libshmstore.so" | grep -F 'soname: [libshmstore.so.1]'
}

@test "api: the loader exports only its components, and a side only itself" {
    run -0 exported "$PLUGIN"
    [ "${lines[*]%%@*}" = "$(echo {mca_gds,mca_pcompress,pmix_mca_gds}_shmstore_component)" ]
    for side in "$PLUGIN_BUILD" "$RANK_SIDE"; do
        run -0 exported "$side"
        [ "${lines[*]%%@*}" = shmstore_side_4 ]
    done
}

@test "api: no side needs a libpmix, or static TLS" {
    for side in "$PLUGIN_BUILD" "$RANK_SIDE"; do
        run -0 readelf --dynamic "$side"
        [[ $output == *NEEDED* && $output != *libpmix* && $output != *STATIC_TLS* ]]
    done
}

@test "api: the loader and the rank side need only glibc, and nothing later than 2.28" {
    for file in "$PLUGIN" "$RANK_SIDE"; do
        run -0 readelf --dynamic "$file"
        [[ $output == *"[libc.so.6]"* && $output != *RPATH* && $output != *RUNPATH* ]]
        run -1 grep -vE '\[(libc\.so\.6|libdl\.so\.2|libpthread\.so\.0|ld-linux[^]]*)\]' \
            <(grep NEEDED <<<"$output")

        versions="$(readelf --version-info "$file" | awk '$2 == "Name:" { print $3 }')"
        run -1 grep -vxE 'GLIBC_2[0-9.]+' <<<"$versions"
        [ "$(sort --version-sort <<<"$versions"$'\nGLIBC_2.28' | tail -n 1)" = GLIBC_2.28 ]
    done
}

@test "api: every call has a manual page" {
    run -0 exported "$BUILD/lib/libshmstore.so"
    [ "${#lines[@]}" -gt 0 ]
    for call in "${lines[@]%%@*}"; do
        [ -f "$SOURCE/man/$call.3" ]
        grep -q "$call(" "$SOURCE/man/shmstore_open.3"
    done
}
