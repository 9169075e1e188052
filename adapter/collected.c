#include "adapter/collected.h"

#include "adapter/kval.h"

#if LIBPMIX_SERIES >= 700
#include "src/server/pmix_server_ops.h"
#endif

static pmix_gds_base_module_store_fn_t store_pair;

struct blob {
    pmix_buffer_t *buffer;
    int key_format;
    char **keys; /* those that the format names by number */
};

static pmix_status_t unpack_pair(const struct blob *blob, pmix_kval_t *pair)
{
#if LIBPMIX_SERIES < 600
    return pmix_gds_base_modex_unpack_kval(blob->key_format, blob->buffer, blob->keys, pair);
#else
    return unpack_from(pmix_globals.mypeer, blob->buffer, pair, PMIX_KVAL);
#endif
}

static pmix_status_t take_pair(const pmix_proc_t *proc, pmix_kval_t *pair)
{
#if LIBPMIX_SERIES >= 700
    /* A value of no type says that its rank has deleted the key. Clients may have copies. */
    if (pair->value != NULL && pair->value->type == PMIX_UNDEF) {
        pmix_status_t status = store_pair(proc, PMIX_DEL_REMOTE, pair);
        store_pair(NULL, PMIX_REMOTE, NULL);
        pmix_server_notify_deleted(proc, PMIX_DEL_REMOTE, pair->key, NULL);
        return status;
    }
#endif
    return store_pair(proc, PMIX_REMOTE, pair);
}

static pmix_status_t take_blob(pmix_proc_t *proc, const struct blob *blob)
{
    if (blob->buffer == NULL)
        return PMIX_SUCCESS;
    if (proc->rank == PMIX_RANK_UNDEF)
        proc->rank = 0; /* as hash has it */

    pmix_status_t status = PMIX_SUCCESS;
    while (status == PMIX_SUCCESS && blob->buffer->unpack_ptr < blob->buffer->pack_ptr) {
        pmix_kval_t pair;
        PMIX_CONSTRUCT(&pair, pmix_kval_t);
        status = unpack_pair(blob, &pair);
        if (status != PMIX_SUCCESS) /* libpmix may have freed the pair's parts already */
            return status == PMIX_ERR_UNPACK_READ_PAST_END_OF_BUFFER ? PMIX_SUCCESS : status;
        status = take_pair(proc, &pair);
        PMIX_DESTRUCT(&pair);
    }
    return status;
}

static pmix_status_t finish(pmix_status_t status)
{
    store_pair(NULL, PMIX_REMOTE, NULL);
    return status;
}

#if LIBPMIX_SERIES < 600

static pmix_status_t on_blob(pmix_gds_base_ctx_t context, pmix_proc_t *proc,
                             pmix_gds_modex_key_fmt_t key_format, char **keys,
                             pmix_buffer_t *buffer)
{
    (void)context;
    pmix_status_t status = take_blob(proc, &(struct blob){buffer, key_format, keys});
    /* The caller forgets this copy without freeing it. */
    free(buffer->base_ptr);
    buffer->base_ptr = NULL;
    return status;
}

static pmix_status_t store_modex(struct pmix_namespace_t *nspace, pmix_buffer_t *data, void *fence)
{
    return finish(pmix_gds_base_store_modex(nspace, data, NULL, on_blob, fence));
}

#elif LIBPMIX_SERIES < 700

static pmix_status_t on_blob(pmix_proc_t *proc, pmix_buffer_t *buffer)
{
    return take_blob(proc, &(struct blob){.buffer = buffer});
}

static pmix_status_t store_modex(pmix_buffer_t *data, void *fence)
{
    return finish(pmix_gds_base_store_modex(data, on_blob, fence));
}

#else

static pmix_status_t on_blob(pmix_proc_t *proc, pmix_buffer_t *buffer, uint8_t whole_or_delta)
{
    (void)whole_or_delta; /* either adds to what is there */
    return take_blob(proc, &(struct blob){.buffer = buffer});
}

static pmix_status_t store_modex(pmix_buffer_t *data, const char *nspace, void *fence)
{
    return finish(pmix_gds_base_store_modex(data, nspace, on_blob, fence));
}

#endif

pmix_gds_base_module_store_modex_fn_t collected_data_decoder(pmix_gds_base_module_store_fn_t store)
{
    store_pair = store;
    return store_modex;
}
