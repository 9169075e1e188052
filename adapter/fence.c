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

/* Whether a fence has brought values behind an empty part. hash would not have them, and would ask
 * the host for current ones. So we must not keep them if a later fence fails to replace them. */
static bool holds_more_than_hash;

struct fence {
    pmix_server_trkr_t *tracker;
    const char *only_nspace; /* or NULL for all */
    pmix_proc_t proc;        /* whose values are being read */
    bool skipped;
    bool only_announcing;
    bool has_met_flush;  /* while announcing */
    bool has_lost_value; /* which could not be stored */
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

static bool on_rank(const char *nspace, pmix_rank_t rank, void *context)
{
    struct fence *fence = context;
    if (nspace == NULL)
        nspace = nspace_of_number(fence->tracker, &rank);
    if (nspace == NULL || fence->has_met_flush)
        return false;
    if (strncmp(fence->proc.nspace, nspace, PMIX_MAX_NSLEN) != 0)
        PMIX_LOAD_NSPACE(fence->proc.nspace, nspace);
    fence->proc.rank = rank != PMIX_RANK_UNDEF ? rank : 0; /* as hash has it */
    fence->skipped = fence->only_nspace != NULL && strcmp(fence->only_nspace, nspace) != 0;
    fence->target = NULL;
    if (!fence->skipped)
        fence->target = hooks->begin_rank(&fence->proc);
    return true;
}

/* The walk goes on after a failure, since the values behind it may have been announced. */
static void store_and_go_on(struct fence *fence, pmix_kval_t *pair)
{
    if (store_pair(&fence->proc, pair) != PMIX_SUCCESS)
        fence->has_lost_value = true;
}

static void announce(struct fence *fence, const char *key, pmix_data_type_t type)
{
    /* A deletion or job data is flushed at once, when what follows it has not been stored. */
    if (type == PMIX_UNDEF ||
        (type == PMIX_DATA_ARRAY && key_kind(key) & KIND_CONTAINER && !key_is_qualified_value(key)))
        fence->has_met_flush = true;
    if (fence->target != NULL && !fence->has_met_flush)
        hooks->announce(fence->target, fence->proc.rank, key);
}

static void on_value(const char *key, struct ds_bytes bytes, void *context)
{
    struct fence *fence = context;
    if (DS_UNLIKELY(fence->only_announcing)) {
        announce(fence, key, bytes.tag);
        return;
    }
    if (fence->skipped)
        return;
    if (fence->target != NULL) {
        if (hooks->store_encoded(fence->target, fence->proc.rank, key, bytes))
            return;
    }
    pmix_value_t borrowed = {bytes.tag,
                             .data.bo = {bytes.size != 0 ? (char *)bytes.data : NULL, bytes.size}};
    store_and_go_on(fence, &(pmix_kval_t){.key = (char *)key, .value = &borrowed});
}

/* A value that fails to unpack is leaked: libpmix may have freed parts of it already. */
static bool on_packed_value(const char *key, struct wire *wire, void *context)
{
    struct fence *fence = context;
    pmix_buffer_t buffer;
    borrow_buffer(&buffer, pmix_globals.mypeer->nptr->compat.type, wire->next,
                  wire->end - wire->next);
    pmix_value_t value = {PMIX_UNDEF};
    pmix_kval_t pair;
    pmix_status_t status;
    PMIX_CONSTRUCT(&pair, pmix_kval_t);
    if (key != NULL)
        status = unpack_from(pmix_globals.mypeer, &buffer, &value, PMIX_VALUE);
    else
        status = unpack_from(pmix_globals.mypeer, &buffer, &pair, PMIX_KVAL);
    if (status != PMIX_SUCCESS)
        return false;
    wire->next = (const uint8_t *)buffer.unpack_ptr;
    pmix_kval_t *unpacked =
        key != NULL ? &(pmix_kval_t){.key = (char *)key, .value = &value} : &pair;
    if (fence->only_announcing)
        announce(fence, unpacked->key,
                 unpacked->value != NULL ? unpacked->value->type : PMIX_UNDEF);
    else if (!fence->skipped)
        store_and_go_on(fence, unpacked);
    PMIX_VALUE_DESTRUCT(&value);
    PMIX_DESTRUCT(&pair);
    return true;
}

static uint8_t *inflate_part(struct wire compressed, size_t *size)
{
    uint8_t *bytes = NULL;
    size_t length = compressed.end - compressed.next;
    if (length <= sizeof(uint32_t))
        return NULL;
    if (!pmix_compress.decompress(&bytes, size, compressed.next, length))
        return NULL;
    return bytes;
}

/* A debugging build packs otherwise, and so do some settings. */
static bool has_usual_packing(void)
{
    static const uint8_t usual[] = {2, 0xac, 2};
    pmix_buffer_t buffer;
    PMIX_CONSTRUCT(&buffer, pmix_buffer_t);
    pmix_status_t status = pack_for(pmix_globals.mypeer, &buffer, &(size_t){300}, PMIX_SIZE);
    bool same = status == PMIX_SUCCESS && buffer.bytes_used == sizeof(usual) &&
                memcmp(buffer.base_ptr, usual, sizeof(usual)) == 0;
    PMIX_DESTRUCT(&buffer);
    return same;
}

/* Data that the parser cannot read counts as damaged, and so does a value that is not stored. */
static struct fence_summary store_in_place(const struct fence_call *call)
{
    if (!has_usual_packing())
        return (struct fence_summary){.damaged = true};
    struct fence_visitor visitor = {
        .framing = LIBPMIX_SERIES < 600 ? FRAMING_NUMBERED_RANKS : FRAMING_NAMED_RANKS,
        .collects = call->tracker->collect_type == PMIX_COLLECT_YES,
        .kinds = PMIX_COLLECT_MAX,
        .rank = on_rank,
        .value = on_value,
        .packed_value = on_packed_value,
        .inflate = inflate_part,
    };
    struct wire wire = {(uint8_t *)call->data->unpack_ptr, (uint8_t *)call->data->pack_ptr};
    struct fence fence = {call->tracker, .only_nspace = call->only_nspace};
    /* Both walks meet the same damage, so the second stores whatever the first has announced. */
    if (hooks->wants_announcements()) {
        struct fence announcing = fence;
        announcing.only_announcing = true;
        parse_fence(wire, &visitor, &announcing);
    }
    struct fence_summary summary = parse_fence(wire, &visitor, &fence);
    if (fence.has_lost_value)
        summary.damaged = true;
    return summary;
}

static size_t size_of_job(const char *nspace)
{
    pmix_namespace_t *job;
    PMIX_LIST_FOREACH(job, &pmix_globals.nspaces, pmix_namespace_t)
        if (job->nspace != NULL && strcmp(job->nspace, nspace) == 0)
            return job->nprocs;
    return 0;
}

/* Whether the fence should have brought the values of more ranks than it has. A group's data comes
 * in one call for each node. */
static bool lacks_ranks(const pmix_server_trkr_t *tracker, size_t ranks)
{
    if (tracker->type != PMIX_FENCENB_CMD)
        return false;
    size_t expected = 0;
    for (const pmix_proc_t *proc = tracker->pcs; proc < tracker->pcs + tracker->npcs; proc++)
        expected += proc->rank == PMIX_RANK_WILDCARD ? size_of_job(proc->nspace) : 1;
    return ranks < expected;
}

static void forget_participants(const struct fence_call *call)
{
    const pmix_server_trkr_t *tracker = call->tracker;
    for (const pmix_proc_t *proc = tracker->pcs; proc < tracker->pcs + tracker->npcs; proc++)
        if (call->only_nspace == NULL || strcmp(call->only_nspace, proc->nspace) == 0)
            hooks->forget(proc);
}

/* Leaves no value that the fence may have outdated, and that hash would not have either. */
static void drop_doubtful_values(const struct fence_call *call, struct fence_summary summary)
{
    if (call->tracker->collect_type != PMIX_COLLECT_YES)
        return;
    if (summary.damaged && (holds_more_than_hash || summary.outruns_libpmix)) {
        forget_participants(call);
    } else if (holds_more_than_hash && lacks_ranks(call->tracker, summary.ranks)) {
        forget_participants(call);
        store_in_place(call); /* a rank may just have put nothing */
    }
}

/* libpmix's own unpacker trusts the key's number, and frees a value that has failed to unpack. */
static pmix_status_t store_numbered_pair(const pmix_proc_t *proc, pmix_buffer_t *part, char **keys)
{
    uint32_t number = UINT32_MAX;
    pmix_status_t status = unpack_from(pmix_globals.mypeer, part, &number, PMIX_UINT32);
    if (status != PMIX_SUCCESS)
        return status;
    for (size_t i = 0; i <= number; i++)
        if (keys[i] == NULL)
            return PMIX_ERR_BAD_PARAM;
    pmix_value_t value = {PMIX_UNDEF};
    status = unpack_from(pmix_globals.mypeer, part, &value, PMIX_VALUE);
    if (status != PMIX_SUCCESS)
        return status;
    status = store_pair(proc, &(pmix_kval_t){.key = keys[number], .value = &value});
    PMIX_VALUE_DESTRUCT(&value);
    return status;
}

static pmix_status_t store_named_pair(const pmix_proc_t *proc, pmix_buffer_t *part)
{
    pmix_kval_t pair;
    PMIX_CONSTRUCT(&pair, pmix_kval_t);
    pmix_status_t status = unpack_from(pmix_globals.mypeer, part, &pair, PMIX_KVAL);
    if (status != PMIX_SUCCESS)
        return status;
    status = store_pair(proc, &pair);
    PMIX_DESTRUCT(&pair);
    return status;
}

/* Stores one rank's part, which libpmix's decoder has found. Only numbered keys have `keys`. */
static pmix_status_t store_part(pmix_proc_t *proc, pmix_buffer_t *part, char **keys)
{
    if (proc->rank == PMIX_RANK_UNDEF)
        proc->rank = 0;
    pmix_status_t status = PMIX_SUCCESS;
    while (status == PMIX_SUCCESS && part != NULL && part->unpack_ptr < part->pack_ptr) {
        if (keys != NULL)
            status = store_numbered_pair(proc, part, keys);
        else
            status = store_named_pair(proc, part);
    }
    return status == PMIX_ERR_UNPACK_READ_PAST_END_OF_BUFFER ? PMIX_SUCCESS : status;
}

#if LIBPMIX_SERIES < 600

static pmix_status_t on_part(pmix_gds_base_ctx_t context, pmix_proc_t *proc,
                             pmix_gds_modex_key_fmt_t key_format, char **keys, pmix_buffer_t *part)
{
    (void)context;
    pmix_status_t status =
        store_part(proc, part, key_format == PMIX_MODEX_KEY_KEYMAP_FMT ? keys : NULL);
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
    return store_part(proc, part, NULL);
}

#define STORE_MODEX_PARAMETERS pmix_buffer_t *data, void *tracker
#define DECODER_ARGUMENTS data, on_part, tracker
#define CALL_FIELDS .job = NULL
#define CALL_ARGUMENTS(call, data) data, (call)->tracker

#else

static pmix_status_t on_part(pmix_proc_t *proc, pmix_buffer_t *part, uint8_t kind)
{
    (void)kind; /* every kind adds to what is there */
    return store_part(proc, part, NULL);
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
    struct fence_summary summary = store_in_place(&call);
    drop_doubtful_values(&call, summary);
    if (summary.damaged) /* libpmix stores what it can make of it, and gives hash's status */
        status = pmix_gds_base_store_modex(DECODER_ARGUMENTS);
    else
        data->unpack_ptr = data->pack_ptr;
    if (summary.outruns_libpmix)
        holds_more_than_hash = true;
    hooks->flush();
    return status;
}

pmix_gds_base_module_store_modex_fn_t fence_decoder(const struct fence_hooks *wanted)
{
    hooks = wanted;
    holds_more_than_hash = false;
    return store_modex;
}
