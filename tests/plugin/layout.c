/* Compares what adapter/ says of a release with the headers that this is compiled
 * against, and prints each difference. It needs no libpmix, so it fits the source of any release.
 */
#include "src/include/pmix_config.h"

#include <pmix.h>
#include <stdio.h>

#include "src/client/pmix_client_ops.h"
#include "src/include/pmix_globals.h"
#include "src/mca/bfrops/base/base.h"
#include "src/mca/gds/base/base.h"
#include "src/mca/pcompress/pcompress.h"

#define LIBPMIX_RELEASE                                                                            \
    (PMIX_VERSION_MAJOR * 10000 + PMIX_VERSION_MINOR * 100 + PMIX_VERSION_RELEASE)
#include "adapter/release.h"

static int differences;

static void compare(const char *what, size_t in_headers, size_t in_adapter)
{
    if (in_headers != in_adapter)
        printf("%s is %zu, and not %zu\n", what, in_headers, in_adapter);
    differences += in_headers != in_adapter;
}

#define SIZE(type, expected) compare(#type, sizeof(type), expected)
#define PLACE(type, field, expected) compare(#type "." #field, offsetof(type, field), expected)

static void compare_objects(const struct release_layout *layout)
{
    size_t object = layout->object, item = object + LIST_ITEM_AFTER_OBJECT;
    SIZE(pmix_object_t, object);
    SIZE(pmix_list_item_t, item);
    SIZE(pmix_namespace_t, layout->nspace);
    PLACE(pmix_namespace_t, compat.type, layout->compat);
    PLACE(pmix_namespace_t, compat.bfrops, layout->compat + COMPAT_BFROPS);
    PLACE(pmix_namespace_t, compat.gds, layout->compat + COMPAT_GDS);
    PLACE(pmix_peer_t, nptr, object);
    PLACE(pmix_peer_t, proc_type.type, object + PEER_TYPE_AFTER_OBJECT);
#if PEER_HAS_GDS
    PLACE(pmix_peer_t, gds, object + PEER_GDS_AFTER_OBJECT);
#endif
    PLACE(pmix_bfrops_base_active_module_t, module, item + ACTIVE_MODULE_AFTER_ITEM);
    PLACE(pmix_bfrops_base_active_module_t, component, item + ACTIVE_COMPONENT_AFTER_ITEM);
}

static void compare_variables(const struct release_layout *layout)
{
    SIZE(pmix_globals_t, layout->globals);
    PLACE(pmix_globals_t, mypeer, layout->mypeer);
    PLACE(pmix_globals_t, hostname, layout->hostname);
    PLACE(pmix_globals_t, appnum, layout->appnum);
    PLACE(pmix_globals_t, nodeid, layout->appnum + NODEID_AFTER_APPNUM);
#if HASH_FILES_KEYS_BY_REALM
    PLACE(pmix_globals_t, sessionid, layout->appnum + SESSIONID_AFTER_APPNUM);
#endif
    PLACE(pmix_globals_t, evbase, layout->evbase);
    PLACE(pmix_client_globals_t, pending_requests, CLIENT_PENDING_REQUESTS);
#if LIBPMIX_RELEASE >= FIRST_RELEASE_WITH_FRAMEWORK_VERSION
    PLACE(pmix_mca_base_framework_t, framework_type_major_version, FRAMEWORK_VERSION);
#endif
    PLACE(pmix_mca_base_framework_t, framework_verbose, FRAMEWORK_VERBOSE);
    PLACE(pmix_mca_base_framework_t, framework_components, FRAMEWORK_COMPONENTS);
    PLACE(pmix_bfrops_module_t, pack, BFROPS_PACK);
    PLACE(pmix_bfrops_module_t, unpack, BFROPS_UNPACK);
    PLACE(pmix_bfrops_module_t, data_type_string, BFROPS_TYPE_NAME);
    PLACE(pmix_compress_base_module_t, decompress_string, DECOMPRESS_STRING);
}

static void compare_pending_gets(const struct release_layout *layout)
{
#if GET_USES_FREED_REQUEST
    size_t request = layout->callback - CALLBACK_REQUEST_BEFORE_END;
    size_t found = request - CALLBACK_REQUEST_AFTER_KVS - sizeof(pmix_list_t);
    SIZE(pmix_cb_t, layout->callback);
    PLACE(pmix_cb_t, lg, request);
    PLACE(pmix_cb_t, kvs, found);
#endif
#if GET_ENDS_WHEN_QUEUED
    size_t function = found - CALLBACK_FUNCTION_BEFORE_KVS;
    PLACE(pmix_cb_t, cbfunc, function);
    PLACE(pmix_cb_t, checked, function - CALLBACK_CHECKED_BEFORE_FUNCTION(sizeof(pmix_buffer_t)));
#endif
    (void)layout;
}

int main(void)
{
    const struct release_layout *layout = layout_of(LIBPMIX_RELEASE);
    if (layout == NULL) {
        puts("the series is unknown");
        return EXIT_FAILURE;
    }
    compare_objects(layout);
    compare_variables(layout);
    compare_pending_gets(layout);
    printf(RELEASE_FORMAT " has %d differences\n", RELEASE_PARTS((int)LIBPMIX_RELEASE),
           differences);
    return differences > 0;
}
