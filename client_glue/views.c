#include "client_glue/views.h"

#include "adapter/schema.h"
#include "client_glue/attachment.h"

struct pin {
    struct pin *next;
    struct ds_mapping *mapping;
};

struct shmstore_handle {
    const struct view_functions *functions;
    struct ds_mapping *mapping; /* held, as are those of the pins */
    bool viewed;                /* some view lies in `mapping` */
    struct ds_key_id key;       /* its ref is zero until `mapping` knows the key */
    struct pin *older;
    pmix_nspace_t nspace;
    char text[];
};

/* The held mapping cannot go away, so this needs no epoch. */
DS_INLINE bool is_current(const shmstore_handle *handle)
{
    return handle->mapping == atomic_load(&own_attachment.reader.current) &&
           ds_segment_state(handle->mapping->segment) == DS_LIVE;
}

static shmstore_status hold_live(const char *nspace, struct ds_mapping **mapping)
{
    struct held_segment held;
    if (!hold_segment(&own_attachment, &held))
        return SHMSTORE_NO_MEMORY;
    *mapping = held.mapping;
    if (held.live && (nspace == NULL || strcmp(nspace, own_attachment.self.nspace) == 0))
        return SHMSTORE_OK;
    if (held.mapping != NULL)
        ds_mapping_release(held.mapping);
    return SHMSTORE_INACTIVE;
}

static shmstore_status follow_generation(shmstore_handle *handle)
{
    struct ds_mapping *mapping;
    shmstore_status status = hold_live(handle->nspace, &mapping);
    if (status != SHMSTORE_OK)
        return status;
    if (handle->viewed) {
        struct pin *pin = malloc(sizeof(*pin));
        if (pin == NULL) {
            ds_mapping_release(mapping);
            return SHMSTORE_NO_MEMORY;
        }
        *pin = (struct pin){handle->older, handle->mapping};
        handle->older = pin;
    } else {
        ds_mapping_release(handle->mapping);
    }
    handle->mapping = mapping;
    handle->viewed = false;
    handle->key.ref = 0;
    return SHMSTORE_OK;
}

__attribute__((noinline)) static shmstore_status prepare(shmstore_handle *handle)
{
    shmstore_status status = is_current(handle) ? SHMSTORE_OK : follow_generation(handle);
    if (status != SHMSTORE_OK || handle->key.ref != 0)
        return status;
    if (ds_find_key(handle->mapping->segment, ds_name_of(handle->text), &handle->key) != DS_FOUND)
        return SHMSTORE_NOT_FOUND;
    handle->key.tables = UINT8_MAX; /* more may come to have it */
    return SHMSTORE_OK;
}

DS_INLINE shmstore_status make_ready(shmstore_handle *handle)
{
    return DS_UNLIKELY(!is_current(handle) || handle->key.ref == 0) ? prepare(handle) : SHMSTORE_OK;
}

DS_INLINE shmstore_status look_up(shmstore_handle *handle, uint32_t rank, shmstore_bytes *view)
{
    struct ds_segment segment = handle->mapping->segment;
    struct ds_bytes bytes;
    enum ds_result result = ds_find_value(segment, TABLE_REMOTE, rank, handle->key, &bytes);
    if (result == DS_ABSENT)
        result = ds_find_value(segment, TABLE_LOCAL, rank, handle->key, &bytes);
    if (result != DS_FOUND)
        return SHMSTORE_NOT_FOUND;
    if (bytes.tag != PMIX_BYTE_OBJECT && bytes.tag != PMIX_STRING)
        return SHMSTORE_NOT_BYTES;
    handle->viewed = true;
    *view = (shmstore_bytes){bytes.data, bytes.size};
    return SHMSTORE_OK;
}

static shmstore_status view_one(shmstore_handle *handle, uint32_t rank, shmstore_bytes *view)
{
    *view = (shmstore_bytes){NULL, 0};
    shmstore_status status = make_ready(handle);
    return status == SHMSTORE_OK ? look_up(handle, rank, view) : status;
}

static shmstore_status view_range(shmstore_handle *handle, uint32_t first, uint32_t count,
                                  shmstore_bytes *views)
{
    shmstore_status ready = make_ready(handle), outcome = SHMSTORE_OK;
    for (uint32_t i = 0; i < count; i++) {
        views[i] = (shmstore_bytes){NULL, 0};
        shmstore_status status =
            ready == SHMSTORE_OK ? look_up(handle, first + i, &views[i]) : ready;
        if (outcome == SHMSTORE_OK)
            outcome = status;
    }
    return outcome;
}

static shmstore_status open_handle(const char *nspace, const char *key, shmstore_handle **opened)
{
    struct ds_mapping *mapping;
    shmstore_status status = hold_live(nspace, &mapping);
    if (status != SHMSTORE_OK)
        return status;
    size_t key_size = strlen(key) + 1;
    shmstore_handle *handle = calloc(1, sizeof(*handle) + key_size);
    if (handle == NULL) {
        ds_mapping_release(mapping);
        return SHMSTORE_NO_MEMORY;
    }
    handle->functions = &view_functions;
    handle->mapping = mapping;
    memcpy(handle->nspace, own_attachment.self.nspace, sizeof(handle->nspace));
    memcpy(handle->text, key, key_size);
    *opened = handle;
    return SHMSTORE_OK;
}

static void release_handle(shmstore_handle *handle)
{
    for (struct pin *pin; (pin = handle->older) != NULL; free(pin)) {
        handle->older = pin->next;
        ds_mapping_release(pin->mapping);
    }
    ds_mapping_release(handle->mapping);
    free(handle);
}

const struct view_functions view_functions = {sizeof(view_functions), open_handle, view_one,
                                              view_range, release_handle};
