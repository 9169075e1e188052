#!/usr/bin/env bats
# The tester must notice a plugin that is wrong, and one that is not in use.

load ../common

setup() {
    COPY="$BATS_FILE_TMPDIR/copy"
    mkdir -p "$COPY"
    cp -a "$SOURCE"/{Makefile,adapter,client_glue,dstore,include,plugin,server_glue} "$COPY"
}

# run_with_fault FILE SED_SCRIPT
run_with_fault() {
    sed -i -E "$2" "$COPY/$1"
    run -1 cmp -s "$SOURCE/$1" "$COPY/$1"
    rm -f "$COPY"/build/obj/client_glue/*.o
    MAKEFLAGS='' make -s -j2 -C "$COPY" BUILD=build CFLAGS=-O0 "build/lib/pmix/${PLUGIN##*/}"
    PMIX_MCA_mca_base_component_path="$COPY/build/lib/pmix" run -1 "$BATS_TEST_DIRNAME/run" 3
}

@test "planted fault: the direct get flips one bit of some byte objects" {
    run_with_fault client_glue/direct_get.c '
        s/\(void \*\)direct_get\b/(void *)faulty_get/
        /^bool direct_get_install/i\
        static pmix_status_t faulty_get(const pmix_proc_t *proc, const char *key,\
                const pmix_info_t *info, size_t count, pmix_value_t **value) {\
            pmix_status_t status = direct_get(proc, key, info, count, value);\
            if (status == PMIX_SUCCESS && (*value)->type == PMIX_BYTE_OBJECT &&\
                    (*value)->data.bo.size > 250)\
                (*value)->data.bo.bytes[250] ^= 1;\
            return status;\
        }'
    [[ $output == *"WRONG: depends on direct_get"* ]]
}

@test "planted fault: both gets overlook the process's private values" {
    run_with_fault client_glue/answer.h 's/private_find\([^)]*\)/NULL/'
    [[ $output == *"WRONG: differs from hash"* ]]
}

@test "planted fault: ranks that fall back to hash do not pass" {
    PMIX_MCA_gds_shmstore_max_size=1 run -1 "$BATS_TEST_DIRNAME/run" 3
    [[ $output == *"Only 0 of 10 ranks wrote 'maps a segment'"* ]]
}
