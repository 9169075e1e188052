/* The format is private to libpmix. Each node sends one byte object, which holds a header and
 * then one byte object for each rank. */
#include "bench/fence_data.h"

#include "src/include/pmix_config.h"

#include "src/include/pmix_globals.h"
#include "src/mca/gds/base/base.h"

#include <sys/param.h>

#include "bench/run.h"

static struct fence_data *prepared;
static pmix_proc_t job_proc = {.nspace = JOB_NSPACE};

void fence_data_set_nspace(const char *nspace)
{
    PMIX_LOAD_NSPACE(job_proc.nspace, nspace);
}

static void pack(pmix_data_buffer_t *buffer, void *source, pmix_data_type_t type)
{
    must(PMIx_Data_pack(NULL, buffer, source, 1, type), "PMIx_Data_pack");
}

/* Consumes `inner`. */
static void pack_nested(pmix_data_buffer_t *outer, pmix_data_buffer_t *inner)
{
    pack(outer, &(pmix_byte_object_t){inner->base_ptr, inner->bytes_used}, PMIX_BYTE_OBJECT);
    free(inner->base_ptr);
}

static void pack_named_value(pmix_data_buffer_t *buffer, const struct job *job, struct stamp stamp,
                             pmix_value_t *value)
{
    char key[KEY_NAME_SIZE];
    job_key_name(job, stamp, key);
    pack(buffer, &(pmix_kval_t){.key = key, .value = value}, PMIX_KVAL);
}

#if PMIX_VERSION_MAJOR < 6

/* A server lists the keys once and refers to them by number, where that is shorter. */
static bool uses_key_map(const struct job *job)
{
    return !job->own_keys && job->local_ranks > 1;
}

static void pack_node_header(pmix_data_buffer_t *node, const struct job *job)
{
    uint8_t flags = PMIX_GDS_COLLECT_BIT | (uses_key_map(job) ? PMIX_GDS_KEYMAP_BIT : 0);
    pack(node, &flags, PMIX_BYTE);
    if (!uses_key_map(job))
        return;

    char *names[job->keys];
    for (uint32_t key = 0; key < job->keys; key++) {
        names[key] = alloca(KEY_NAME_SIZE);
        job_key_name(job, (struct stamp){.key = key}, names[key]);
    }
    pack(node, &(uint32_t){job->keys}, PMIX_UINT32);
    must(PMIx_Data_pack(NULL, node, names, job->keys, PMIX_STRING), "PMIx_Data_pack");
}

static void pack_rank_header(pmix_data_buffer_t *buffer, pmix_rank_t rank)
{
    pack(buffer, &rank, PMIX_PROC_RANK);
}

static void pack_value(pmix_data_buffer_t *buffer, const struct job *job, struct stamp stamp,
                       pmix_value_t *value)
{
    if (uses_key_map(job)) {
        pack(buffer, &(uint32_t){stamp.key}, PMIX_UINT32);
        pack(buffer, value, PMIX_VALUE);
    } else {
        pack_named_value(buffer, job, stamp, value);
    }
}

static void pack_finished_node(pmix_data_buffer_t *message, pmix_data_buffer_t *node)
{
    pack_nested(message, node);
}

#else

static void pack_node_header(pmix_data_buffer_t *node, const struct job *job)
{
    (void)job;
    pack(node, &(uint8_t){PMIX_COLLECT_YES}, PMIX_BYTE);
}

static void pack_rank_header(pmix_data_buffer_t *buffer, pmix_rank_t rank)
{
    pmix_proc_t proc = job_proc;
    proc.rank = rank;
    pack(buffer, &proc, PMIX_PROC);
}

static void pack_value(pmix_data_buffer_t *buffer, const struct job *job, struct stamp stamp,
                       pmix_value_t *value)
{
    pack_named_value(buffer, job, stamp, value);
}

static void pack_finished_node(pmix_data_buffer_t *message, pmix_data_buffer_t *node)
{
    uint8_t *bytes;
    size_t size;
    bool compressed =
        PMIx_Data_compress((uint8_t *)node->base_ptr, node->bytes_used, &bytes, &size);
    if (compressed) {
        free(node->base_ptr);
        *node = (pmix_data_buffer_t){.base_ptr = (char *)bytes, .bytes_used = size};
    }
    pmix_data_buffer_t envelope = {0};
    pack(&envelope, &compressed, PMIX_BOOL);
    pack_nested(&envelope, node);
    pack_nested(message, &envelope);
}

#endif

static void pack_rank(pmix_data_buffer_t *node, const struct job *job, struct stamp stamp,
                      pmix_value_t *value)
{
    pmix_data_buffer_t buffer = {0};
    pack_rank_header(&buffer, stamp.rank);
    for (stamp.key = 0; stamp.key < job->keys; stamp.key++) {
        value_fill(stamp, value->data.bo.bytes, value->data.bo.size);
        pack_value(&buffer, job, stamp, value);
    }
    pack_nested(node, &buffer);
}

static void append(struct fence_data *data, const char *bytes, size_t size)
{
    if (size > data->capacity - data->size)
        fail("the fence data is larger than expected");
    memcpy(data->bytes + data->size, bytes, size);
    data->size += size;
}

/* Pages that stay unused cost nothing, so this is generous. */
static size_t size_bound(const struct job *job, uint32_t ranks)
{
    const size_t overhead = 128;
    return ranks * (overhead + job->keys * (overhead + job->value_size));
}

struct fence_data *fence_data_gather(const struct job *job, const char *local, size_t local_size,
                                     uint32_t ranks, uint32_t version)
{
    size_t capacity = local_size + size_bound(job, ranks);
    struct fence_data *data = scratch_alloc(sizeof(*data) + capacity);
    *data = (struct fence_data){.bytes = (char *)(data + 1), .capacity = capacity};
    if (local_size > 0)
        append(data, local, local_size);
    if (prepared && ranks == job->ranks) {
        append(data, prepared->bytes, prepared->size);
        return data;
    }

    pmix_value_t value = {PMIX_BYTE_OBJECT,
                          .data.bo = {scratch_alloc(job->value_size), job->value_size}};
    for (uint32_t first = job->local_ranks; first < ranks; first += job->local_ranks) {
        pmix_data_buffer_t node = {0}, message = {0};
        pack_node_header(&node, job);
        for (uint32_t rank = first; rank < MIN(first + job->local_ranks, ranks); rank++)
            pack_rank(&node, job, (struct stamp){.rank = rank, .version = version}, &value);
        pack_finished_node(&message, &node);
        append(data, message.base_ptr, message.bytes_used);
        free(message.base_ptr);
    }
    scratch_free(value.data.bo.bytes, job->value_size);
    return data;
}

void fence_data_prepare(const struct job *job)
{
    prepared = fence_data_gather(job, NULL, 0, job->ranks, 0);
}

void fence_data_drop_prepared(void)
{
    fence_data_free(prepared);
    prepared = NULL;
}

void fence_data_free(void *fence_data)
{
    struct fence_data *data = fence_data;
    scratch_free(data, sizeof(*data) + data->capacity);
}

pmix_byte_object_t fence_data_of_rank(const struct job *job, pmix_rank_t rank)
{
    pmix_data_buffer_t buffer = {0};
    char *bytes = malloc(job->value_size);
    if (!bytes)
        fail("out of memory");
    pmix_value_t value = {PMIX_BYTE_OBJECT, .data.bo = {bytes, job->value_size}};
    for (struct stamp stamp = {.rank = rank}; stamp.key < job->keys; stamp.key++) {
        value_fill(stamp, value.data.bo.bytes, value.data.bo.size);
        pack_named_value(&buffer, job, stamp, &value);
    }
    free(bytes);
    return (pmix_byte_object_t){buffer.base_ptr, buffer.bytes_used};
}
