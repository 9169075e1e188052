#include "adapter/fence.h"

#include "src/mca/pcompress/pcompress.h"

#include "adapter/codec.h"
#include "adapter/fence_parser.h"
#include "adapter/hash.h"
#include "adapter/kval.h"

#if LIBPMIX_SERIES >= 700
#include "src/server/pmix_server_ops.h"
#endif

static const struct fence_hooks *hooks;

struct fence {
    pmix_server_trkr_t *tracker;
    const char *only_nspace; /* or NULL for all */
    pmix_proc_t proc;        /* whose values are being read */
    bool skipped;
    bool only_announcing;
    pmix_status_t first_failure; /* to store a value */
    void *target;
};

static pmix_status_t store_pair(const pmix_proc_t *proc, pmix_kval_t *pair)
{
#if LIBPMIX_SERIES >= 700
    /* A value of no type says that its rank has deleted the key. Clients may have copies. */
    if (pair->value != NULL && pair->value->type == PMIX_UNDEF) {
        pmix_status_t status = hooks->store(proc, PMIX_DEL_REMOTE, pair);
        hooks->flush();
        pmix_server_notify_deleted(proc, PMIX_DEL_REMOTE, pair->key, NULL);
        return status;
    }
#endif
    return hooks->store(proc, PMIX_REMOTE, pair);
}

/* The ranks of a fence's second job are numbered on from the last of its first. */
static const char *nspace_of_number(pmix_server_trkr_t *tracker, pmix_rank_t *rank)
{
#if LIBPMIX_SERIES < 600
    pmix_nspace_caddy_t *job;
    PMIX_LIST_FOREACH(job, &tracker->nslist, pmix_nspace_caddy_t) {
        if (*rank < job->ns->nprocs || pmix_list_get_size(&tracker->nslist) == 1)
            return job->ns->nspace;
        *rank -= job->ns->nprocs;
    }
#endif
    (void)tracker, (void)rank;
    return NULL;
}

static pmix_status_t on_rank(const char *nspace, pmix_rank_t rank, void *context)
{
    struct fence *fence = context;
    if (nspace == NULL && (nspace = nspace_of_number(fence->tracker, &rank)) == NULL)
        return PMIX_ERR_NOT_FOUND;
    if (strncmp(fence->proc.nspace, nspace, PMIX_MAX_NSLEN) != 0)
        PMIX_LOAD_NSPACE(fence->proc.nspace, nspace);
    fence->proc.rank = rank != PMIX_RANK_UNDEF ? rank : 0; /* as hash has it */
    fence->skipped = fence->only_nspace != NULL && strcmp(fence->only_nspace, nspace) != 0;
    fence->target = fence->skipped ? NULL : hooks->begin_rank(&fence->proc);
    return PMIX_SUCCESS;
}

/* The walk goes on after a failure, since the values behind it may have been announced. */
static void store_and_go_on(struct fence *fence, pmix_kval_t *pair)
{
    pmix_status_t status = store_pair(&fence->proc, pair);
    if (fence->first_failure == PMIX_SUCCESS)
        fence->first_failure = status;
}

static pmix_status_t announce(const struct fence *fence, const char *key, pmix_data_type_t type)
{
    /* A deletion is flushed at once, when what follows it has not been stored. */
    if (type == PMIX_UNDEF)
        return PMIX_OPERATION_SUCCEEDED;
    if (fence->target != NULL)
        hooks->announce(fence->target, fence->proc.rank, key);
    return PMIX_SUCCESS;
}

static pmix_status_t on_value(const char *key, struct ds_bytes bytes, void *context)
{
    struct fence *fence = context;
    if (DS_UNLIKELY(fence->only_announcing))
        return announce(fence, key, bytes.tag);
    if (fence->skipped || (fence->target != NULL &&
                           hooks->store_encoded(fence->target, fence->proc.rank, key, bytes)))
        return PMIX_SUCCESS;
    pmix_value_t borrowed = {bytes.tag,
                             .data.bo = {bytes.size != 0 ? (char *)bytes.data : NULL, bytes.size}};
    store_and_go_on(fence, &(pmix_kval_t){.key = (char *)key, .value = &borrowed});
    return PMIX_SUCCESS;
}

/* A value that fails to unpack is leaked: libpmix may have freed parts of it already. */
static pmix_status_t on_packed_value(const char *key, struct wire *wire, void *context)
{
    struct fence *fence = context;
    pmix_buffer_t buffer = borrowed_buffer(wire->next, wire->end - wire->next);
    pmix_value_t value = {PMIX_UNDEF};
    pmix_kval_t pair;
    PMIX_CONSTRUCT(&pair, pmix_kval_t);
    pmix_status_t status = key != NULL
                               ? unpack_from(pmix_globals.mypeer, &buffer, &value, PMIX_VALUE)
                               : unpack_from(pmix_globals.mypeer, &buffer, &pair, PMIX_KVAL);
    if (status != PMIX_SUCCESS)
        return status;
    wire->next = (const uint8_t *)buffer.unpack_ptr;
    pmix_kval_t *unpacked =
        key != NULL ? &(pmix_kval_t){.key = (char *)key, .value = &value} : &pair;
    if (fence->only_announcing)
        status = announce(fence, unpacked->key,
                          unpacked->value != NULL ? unpacked->value->type : PMIX_UNDEF);
    else if (!fence->skipped)
        store_and_go_on(fence, unpacked);
    PMIX_VALUE_DESTRUCT(&value);
    PMIX_DESTRUCT(&pair);
    return status;
}

static uint8_t *inflate_part(struct wire compressed, size_t *size)
{
    uint8_t *bytes = NULL;
    size_t length = compressed.end - compressed.next;
    return length > sizeof(uint32_t) &&
                   pmix_compress.decompress(&bytes, size, compressed.next, length)
               ? bytes
               : NULL;
}

/* A debugging build packs otherwise, and so do some settings. */
static bool has_usual_packing(void)
{
    static const uint8_t usual[] = {2, 0xac, 2};
    pmix_buffer_t buffer;
    PMIX_CONSTRUCT(&buffer, pmix_buffer_t);
    bool same = pack_for(pmix_globals.mypeer, &buffer, &(size_t){300}, PMIX_SIZE) == PMIX_SUCCESS &&
                buffer.bytes_used == sizeof(usual) &&
                memcmp(buffer.base_ptr, usual, sizeof(usual)) == 0;
    PMIX_DESTRUCT(&buffer);
    return same;
}

/* Returns PMIX_ERR_TAKE_NEXT_OPTION where libpmix has to decode the data. */
static pmix_status_t store_in_place(pmix_buffer_t *data, const char *only_nspace,
                                    pmix_server_trkr_t *tracker)
{
    if (!has_usual_packing())
        return PMIX_ERR_TAKE_NEXT_OPTION;
    struct fence_visitor visitor = {
        .framing = LIBPMIX_SERIES < 600 ? FRAMING_NUMBERED_RANKS : FRAMING_NAMED_RANKS,
        .collects = LIBPMIX_SERIES < 600 && tracker->collect_type == PMIX_COLLECT_YES,
        .rank = on_rank,
        .value = on_value,
        .packed_value = on_packed_value,
        .inflate = inflate_part,
    };
    struct wire wire = {(uint8_t *)data->unpack_ptr, (uint8_t *)data->pack_ptr};
    /* Whatever ends this walk early ends the next one there too, or later. */
    if (hooks->wants_announcements())
        parse_fence(wire, &visitor,
                    &(struct fence){tracker, .only_nspace = only_nspace, .only_announcing = true});
    struct fence fence = {tracker, .only_nspace = only_nspace};
    pmix_status_t status = parse_fence(wire, &visitor, &fence);
    if (fence.first_failure != PMIX_SUCCESS)
        return fence.first_failure;
    if (status == PMIX_SUCCESS)
        data->unpack_ptr = data->pack_ptr;
    /* PMIx 5 tells only one rank that a fence has failed, and the others would read old values. */
    return status == PMIX_ERR_NOMEM ? PMIX_ERR_TAKE_NEXT_OPTION : status;
}

/* Stores one rank's part, which libpmix's decoder has found. */
static pmix_status_t store_part(pmix_proc_t *proc, pmix_buffer_t *part, int key_format, char **keys)
{
    (void)key_format, (void)keys;
    if (proc->rank == PMIX_RANK_UNDEF)
        proc->rank = 0;
    pmix_status_t status = PMIX_SUCCESS;
    while (status == PMIX_SUCCESS && part != NULL && part->unpack_ptr < part->pack_ptr) {
        pmix_kval_t pair;
        PMIX_CONSTRUCT(&pair, pmix_kval_t);
#if LIBPMIX_SERIES < 600
        status = pmix_gds_base_modex_unpack_kval(key_format, part, keys, &pair);
#else
        status = unpack_from(pmix_globals.mypeer, part, &pair, PMIX_KVAL);
#endif
        if (status != PMIX_SUCCESS)
            return status == PMIX_ERR_UNPACK_READ_PAST_END_OF_BUFFER ? PMIX_SUCCESS : status;
        status = store_pair(proc, &pair);
        PMIX_DESTRUCT(&pair);
    }
    return status;
}

#if LIBPMIX_SERIES < 600

static pmix_status_t on_part(pmix_gds_base_ctx_t context, pmix_proc_t *proc,
                             pmix_gds_modex_key_fmt_t key_format, char **keys, pmix_buffer_t *part)
{
    (void)context;
    pmix_status_t status = store_part(proc, part, key_format, keys);
    /* The caller forgets this copy without freeing it. */
    free(part->base_ptr);
    part->base_ptr = NULL;
    return status;
}

#define STORE_MODEX_PARAMETERS struct pmix_namespace_t *job, pmix_buffer_t *data, void *tracker
#define DECODER_ARGUMENTS job, data, NULL, on_part, tracker
#define CALL_FIELDS .job = job
#define CALL_ARGUMENTS(call, data) (call)->job, data, (call)->tracker

#elif LIBPMIX_SERIES < 700

static pmix_status_t on_part(pmix_proc_t *proc, pmix_buffer_t *part)
{
    return store_part(proc, part, 0, NULL);
}

#define STORE_MODEX_PARAMETERS pmix_buffer_t *data, void *tracker
#define DECODER_ARGUMENTS data, on_part, tracker
#define CALL_FIELDS .job = NULL
#define CALL_ARGUMENTS(call, data) data, (call)->tracker

#else

static pmix_status_t on_part(pmix_proc_t *proc, pmix_buffer_t *part, uint8_t whole_or_delta)
{
    (void)whole_or_delta; /* either adds to what is there */
    return store_part(proc, part, 0, NULL);
}

#define STORE_MODEX_PARAMETERS pmix_buffer_t *data, const char *nspace, void *tracker
#define DECODER_ARGUMENTS data, nspace, on_part, tracker
#define CALL_FIELDS .only_nspace = nspace
#define CALL_ARGUMENTS(call, data) data, (call)->only_nspace, (call)->tracker

#endif

pmix_status_t repeat_fence_call(const struct fence_call *call,
                                pmix_gds_base_module_store_modex_fn_t store)
{
    pmix_buffer_t unread = *call->data;
    return store(CALL_ARGUMENTS(call, &unread));
}

static pmix_status_t store_modex(STORE_MODEX_PARAMETERS)
{
    HOLD_HASH_LOCK;
    struct fence_call call = {CALL_FIELDS, .data = data, .tracker = tracker};
    pmix_status_t status = hooks->begin(&call);
    if (status != PMIX_SUCCESS)
        return status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : status;
    status = store_in_place(data, call.only_nspace, tracker);
    if (status == PMIX_ERR_TAKE_NEXT_OPTION)
        status = pmix_gds_base_store_modex(DECODER_ARGUMENTS);
    hooks->flush();
    return status;
}

pmix_gds_base_module_store_modex_fn_t fence_decoder(const struct fence_hooks *wanted)
{
    hooks = wanted;
    return store_modex;
}
