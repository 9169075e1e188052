#include "bench/gets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "bench/local_ranks.h"

static const pmix_info_t optional = {PMIX_OPTIONAL, .value = {PMIX_BOOL, .data.flag = true}};
static char *floor_bytes;
static char *plain_array; /* of all the job's values, by rank and then by key */

struct query query_for_value(uint32_t rank, uint32_t key)
{
    struct query query = {CASE_RANDOM, rank, .stamp = {.key = key, .rank = rank}};
    job_key_name(&run->job, query.stamp, query.key);
    return query;
}

static size_t plain_array_size(void)
{
    return (size_t)run->job.ranks * run->job.keys * run->job.value_size;
}

static inline char *in_plain_array(struct stamp stamp)
{
    return plain_array + ((size_t)stamp.rank * run->job.keys + stamp.key) * run->job.value_size;
}

void plain_array_create(void)
{
    plain_array = scratch_alloc(plain_array_size());
    /* The array is the best that a store could do, so it gets huge pages if there are any. */
    madvise(plain_array, plain_array_size(), MADV_HUGEPAGE);
    for (uint32_t rank = 0; rank < run->job.ranks; rank++)
        for (struct stamp stamp = {.rank = rank}; stamp.key < run->job.keys; stamp.key++)
            value_fill(stamp, in_plain_array(stamp), run->job.value_size);
}

void plain_array_free(void)
{
    scratch_free(plain_array, plain_array_size());
}

static struct query random_query(enum get_case kind)
{
    struct query query = query_for_value(random() % run->job.ranks, random() % run->job.keys);
    query.kind = kind;
    return query;
}

struct query query_for_case(enum get_case kind)
{
    const struct job *job = &run->job;
    uint32_t far_rank = job->ranks - 1;

    switch (kind) {
    case CASE_RANDOM:
    case CASE_ARRAY:
        return random_query(kind);
    case CASE_JOB_KEY:
        return (struct query){kind, PMIX_RANK_WILDCARD, .key = PMIX_JOB_SIZE};
    case CASE_NODE_KEY:
        return (struct query){kind, PMIX_RANK_WILDCARD, .key = PMIX_LOCAL_SIZE};
    case CASE_MISS:
        return (struct query){kind, far_rank, .key = "bench.absent"};
    default:
        break;
    }
    struct query query = query_for_value(far_rank, job->keys / 2);
    query.kind = kind;
    if (kind == CASE_FLOOR && !floor_bytes) {
        floor_bytes = scratch_alloc(job->value_size);
        value_fill(query.stamp, floor_bytes, job->value_size);
    }
    return query;
}

/* What any PMIx_Get must do once it has found the value. */
__attribute__((noinline)) static pmix_status_t copy_value(const char *source, pmix_value_t **result)
{
    size_t size = run->job.value_size;
    pmix_value_t *value = malloc(sizeof(*value));
    char *bytes = malloc(size);
    if (!value || !bytes)
        fail("out of memory");
    value->type = PMIX_BYTE_OBJECT;
    value->data.bo = (pmix_byte_object_t){memcpy(bytes, source, size), size};
    *result = value;
    return PMIX_SUCCESS;
}

/* Returns NULL for the miss. */
static inline pmix_value_t *get(pmix_proc_t *proc, const struct query *query)
{
    bool miss = query->kind == CASE_MISS;
    pmix_value_t *value = NULL;
    proc->rank = query->rank;
    pmix_status_t status = query->kind == CASE_FLOOR ? copy_value(floor_bytes, &value)
                           : query->kind == CASE_ARRAY
                               ? copy_value(in_plain_array(query->stamp), &value)
                               : PMIx_Get(proc, query->key, miss ? &optional : NULL, miss, &value);
    if (status != (miss ? PMIX_ERR_NOT_FOUND : PMIX_SUCCESS) || (!miss && !value))
        fail("the get of %s from rank %d returned %s", query->key, (int)query->rank,
             PMIx_Error_string(status));
    return miss ? NULL : value;
}

static bool is_count(const pmix_value_t *value, uint32_t count)
{
    return value->type == PMIX_UINT32 && value->data.uint32 == count;
}

static bool has_published_shape(const pmix_value_t *value)
{
    return value->type == PMIX_BYTE_OBJECT && value->data.bo.size == run->job.value_size;
}

static inline bool is_right(const struct query *query, const pmix_value_t *value, bool every_byte)
{
    if (query->kind == CASE_JOB_KEY)
        return is_count(value, run->job.ranks);
    if (query->kind == CASE_NODE_KEY)
        return is_count(value, run->job.local_ranks);
    if (!has_published_shape(value))
        return false;
    if (every_byte)
        return value_matches(query->stamp, value->data.bo.bytes, value->data.bo.size);
    return memcmp(value->data.bo.bytes, &query->stamp, sizeof(query->stamp)) == 0;
}

void fail_on_value(const struct query *query)
{
    fail("wrong value for %s of rank %d", query->key, (int)query->rank);
}

static inline void get_all(const struct query *queries, size_t count, bool every_byte)
{
    pmix_proc_t proc = local.self;
    for (const struct query *query = queries; query < queries + count; query++) {
        pmix_value_t *value = get(&proc, query);
        if (!value)
            continue;
        if (!is_right(query, value, every_byte))
            fail_on_value(query);
        PMIX_VALUE_RELEASE(value);
    }
}

void run_queries(const struct query *queries, size_t count)
{
    get_all(queries, count, false);
}

void check_queries(const struct query *queries, size_t count)
{
    get_all(queries, count, true);
}

uint32_t read_version(const struct query *query)
{
    pmix_proc_t proc = local.self;
    pmix_value_t *value = get(&proc, query);
    if (!value || !has_published_shape(value))
        fail_on_value(query);

    struct stamp found, expected = query->stamp;
    memcpy(&found, value->data.bo.bytes, sizeof(found));
    expected.version = found.version;
    if (!value_matches(expected, value->data.bo.bytes, value->data.bo.size))
        fail_on_value(query);
    PMIX_VALUE_RELEASE(value);
    return found.version;
}
