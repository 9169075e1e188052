#include "adapter/libpmix.h"

#include "adapter/objects.h"

#include <assert.h>

#include "src/mca/bfrops/base/base.h"
#include "src/mca/pcompress/pcompress.h"

#define KVAL_HEADER offsetof(pmix_kval_t, key)
#define BUFFER_HEADER offsetof(pmix_buffer_t, type)

static_assert(sizeof(pmix_list_t) <= OBJECT_ROOM && sizeof(pmix_buffer_t) <= OBJECT_ROOM &&
                  KVAL_HEADER <= offsetof(struct borrowed_pair, pair) &&
                  sizeof(pmix_kval_t) == KVAL_HEADER + sizeof(struct pair) &&
                  offsetof(pmix_buffer_t, bytes_used) ==
                      BUFFER_HEADER + offsetof(struct contents, bytes_used) &&
                  BUFFER_WITHOUT_TYPES == PMIX_BFROP_BUFFER_NON_DESC,
              "objects.h knows these without libpmix's headers");

int libpmix_release = LIBPMIX_RELEASE;

static struct pair *pair_in(void *kval)
{
    return (struct pair *)((char *)kval + KVAL_HEADER);
}

pmix_kval_t *kval_of(const struct pair *pair)
{
    return (pmix_kval_t *)((char *)pair - KVAL_HEADER);
}

struct pair *new_pair(void)
{
    pmix_kval_t *kval = PMIX_NEW(pmix_kval_t);
    return kval != NULL ? pair_in(kval) : NULL;
}

void release_pair(struct pair *pair)
{
    pmix_kval_t *kval = kval_of(pair);
    PMIX_RELEASE(kval);
}

void construct_list(pmix_list_t *list)
{
    PMIX_CONSTRUCT(list, pmix_list_t);
}

void append_pair(pmix_list_t *list, struct pair *pair)
{
    pmix_list_append(list, &kval_of(pair)->super);
}

void remove_pair(pmix_list_t *list, struct pair *pair)
{
    pmix_list_remove_item(list, &kval_of(pair)->super);
}

struct pair *next_pair(pmix_list_t *list, const struct pair *pair)
{
    pmix_list_item_t *next =
        pair != NULL ? pmix_list_get_next(&kval_of(pair)->super) : pmix_list_get_first(list);
    return next != pmix_list_get_end(list) ? pair_in(next) : NULL;
}

struct pair *last_pair(pmix_list_t *list)
{
    return pmix_list_is_empty(list) ? NULL : pair_in(pmix_list_get_last(list));
}

struct contents *contents_of(const pmix_buffer_t *buffer)
{
    return (struct contents *)((char *)buffer + BUFFER_HEADER);
}

pmix_peer_t *own_peer(void)
{
    return pmix_globals.mypeer;
}

pmix_peer_t *server_peer(void)
{
    return pmix_client_globals.myserver;
}

const char *own_hostname(void)
{
    return pmix_globals.hostname;
}

pmix_status_t pack_for(pmix_peer_t *peer, pmix_buffer_t *buffer, const void *item,
                       pmix_data_type_t type)
{
    pmix_status_t status;
    PMIX_BFROPS_PACK(status, peer, buffer, item, 1, type);
    return status;
}

pmix_status_t unpack_from(pmix_peer_t *peer, pmix_buffer_t *buffer, void *item,
                          pmix_data_type_t type)
{
    pmix_status_t status;
    int32_t count = 1;
    PMIX_BFROPS_UNPACK(status, peer, buffer, item, &count, type);
    return status;
}

/* libpmix lists its newest packer first. */
bool find_packer(uint32_t number, struct packer *packer)
{
    pmix_bfrops_base_active_module_t *active;
    PMIX_LIST_FOREACH(active, &pmix_bfrops_globals.actives, pmix_bfrops_base_active_module_t) {
        const pmix_bfrops_module_t *module = active->module;
        *packer = (struct packer){packer_number(active->component->base.pmix_mca_component_name),
                                  module->pack, module->unpack, module->data_type_string};
        if (number == NEWEST_PACKER || packer->number == number)
            return true;
    }
    return false;
}

pmix_status_t copy_value(pmix_value_t *copy, const pmix_value_t *value)
{
    return PMIx_Value_xfer(copy, value);
}

void destruct_value(pmix_value_t *value)
{
    PMIX_VALUE_DESTRUCT(value);
}

char *decompress_string(pmix_byte_object_t bytes)
{
    char *text = NULL;
    pmix_compress.decompress_string(&text, (uint8_t *)bytes.bytes, bytes.size);
    return text;
}

enum realm realm_of_key(const char *key)
{
    return pmix_check_session_info(key) ? REALM_SESSION
           : pmix_check_node_info(key)  ? REALM_NODE
           : pmix_check_app_info(key)   ? REALM_APP
                                        : REALM_JOB;
}
