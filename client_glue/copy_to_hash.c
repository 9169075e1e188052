#include "client_glue/copy_to_hash.h"

#include "adapter/codec.h"
#include "adapter/hash_realms.h"
#include "adapter/published.h"

struct source {
    struct attachment *job;
    struct ds_segment segment;
};

static bool copy_value(const struct source *source, pmix_rank_t rank, struct ds_name key,
                       struct ds_bytes bytes)
{
    const char *nspace = source->job->self.nspace;
    const struct owner_entry *entry = other_owner(&source->job->ownership, rank, key);
    if (entry == NULL) {
        pmix_status_t status = hash_store_encoded(nspace, rank, PMIX_INTERNAL, key.text, bytes);
        return status == PMIX_SUCCESS || status == PMIX_ERR_UNKNOWN_DATA_TYPE;
    }
    /* A reply from the server may have overwritten the rank's value in hash. */
    return entry->owner == OWNER_HASH || hash_store(nspace, rank, PMIX_INTERNAL, key.text,
                                                    (pmix_value_t *)&entry->value) == PMIX_SUCCESS;
}

static bool copy_entry(const struct ds_entry *entry, void *source)
{
    return copy_value(source, entry->table == TABLE_JOB ? PMIX_RANK_WILDCARD : entry->row,
                      entry->key, entry->value);
}

static bool copy_if_qualified(const struct ds_entry *entry, void *source)
{
    return !key_is_qualified_value(entry->key.text) || copy_entry(entry, source);
}

static bool copy_key(struct source *source, pmix_rank_t rank, const char *text)
{
    if (key_is_qualified_value(text))
        return walk_row(source->segment, TABLE_LOCAL, rank, copy_if_qualified, source) &&
               walk_row(source->segment, TABLE_REMOTE, rank, copy_if_qualified, source);
    struct ds_name name = ds_name_of(text);
    struct ds_key_id key;
    struct ds_bytes bytes = {0};
    uint32_t scratch;
    bool exists = other_owner(&source->job->ownership, rank, name) != NULL ||
                  (ds_find_key(source->segment, name, &key) == DS_FOUND &&
                   find_published(source->segment, rank, key, &bytes, &scratch) == DS_FOUND);
    return !exists || copy_value(source, rank, name, bytes);
}

/* For an undefined rank, hash gives the value of the lowest rank that has the key. Some releases
 * then look among the job's values. */
static bool copy_key_for(struct source *source, pmix_rank_t rank, const char *key)
{
    if (rank != PMIX_RANK_UNDEF)
        return copy_key(source, rank, key);
    for (enum table table = TABLE_REMOTE; table <= TABLE_RANK; table++) {
        for (rank = 0; find_next_row(source->segment, table, key, &rank); rank++) {
            if (!copy_key(source, rank, key))
                return false;
            /* A value that hash owns may have been deleted, and then the next rank's counts. */
            const struct owner_entry *entry =
                other_owner(&source->job->ownership, rank, ds_name_of(key));
            if (entry == NULL || entry->owner != OWNER_HASH)
                break;
        }
    }
    return copy_key(source, PMIX_RANK_WILDCARD, key);
}

static bool copy_rank(struct source *source, pmix_rank_t rank)
{
    return walk_row(source->segment, TABLE_RANK, rank, copy_entry, source) &&
           walk_row(source->segment, TABLE_LOCAL, rank, copy_entry, source) &&
           walk_row(source->segment, TABLE_REMOTE, rank, copy_entry, source);
}

static bool copy_nodes(const struct source *source, uint32_t row)
{
    struct attachment *job = source->job;
    if (row != ALL_NODES)
        return copy_node_to_hash(source->segment, job->self.nspace, row);
    for (row = 0; !job->hash_has_all_nodes && row < node_count(source->segment); row++)
        if (!copy_node_to_hash(source->segment, job->self.nspace, row))
            return false;
    return job->hash_has_all_nodes = true;
}

static bool hash_has_session_key(const char *nspace, const char *key)
{
    pmix_proc_t job;
    pmix_list_t found;
    PMIX_LOAD_PROCID(&job, nspace, PMIX_RANK_WILDCARD);
    PMIX_CONSTRUCT(&found, pmix_list_t);
    pmix_info_t session = {PMIX_SESSION_INFO, .value = {PMIX_BOOL, .data.flag = true}};
    pmix_status_t status =
        hash_fetch(&(struct fetch){(struct pmix_peer_t *)pmix_globals.mypeer, &job, .key = key,
                                   .qualifiers = &session, .count = 1, .found = &found});
    PMIX_LIST_DESTRUCT(&found);
    return status == PMIX_SUCCESS;
}

/* hash has the apps and the session as they were when the rank connected. It takes a later value
 * only in an array. */
static bool copy_member_entry(const struct ds_entry *entry, void *context)
{
    const struct source *source = context;
    const char *nspace = source->job->self.nspace;
    bool of_app = entry->table == TABLE_APP;
    pmix_info_t parts[2] = {
        {.value = {PMIX_UINT32, .data.uint32 = app_in_row(source->segment, entry->row)}}};
    if (!of_app && (!find_number(source->segment, TABLE_INDEX, INDEX_JOB, PMIX_SESSION_ID,
                                 &parts->value.data.uint32) ||
                    (FIRST_SESSION_VALUE_WINS && hash_has_session_key(nspace, entry->key.text))))
        return true;
    PMIX_LOAD_KEY(parts[0].key, of_app ? PMIX_APPNUM : PMIX_SESSION_ID);
    PMIX_LOAD_KEY(parts[1].key, entry->key.text);
    if (decode_value(entry->value, &parts[1].value) != PMIX_SUCCESS)
        return false;
    pmix_data_array_t array = {PMIX_INFO, 2, parts};
    pmix_status_t status = hash_store(nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL,
                                      of_app ? PMIX_APP_INFO_ARRAY : PMIX_SESSION_INFO_ARRAY,
                                      &(pmix_value_t){PMIX_DATA_ARRAY, .data.darray = &array});
    PMIX_VALUE_DESTRUCT(&parts[1].value);
    return status == PMIX_SUCCESS;
}

/* A NULL key stands for all of them. */
static bool copy_apps_and_session(struct source *source, const char *key)
{
    for (enum table table = TABLE_SESSION; table <= TABLE_APP; table++) {
        if (key == NULL && !walk_table(source->segment, table, copy_member_entry, source))
            return false;
        for (uint32_t row = 0; key != NULL && row < row_limit(source->segment, table); row++) {
            struct ds_entry entry = {table, row, .key = ds_name_of(key)};
            if (ds_lookup(source->segment, table, row, key, &entry.value) == DS_FOUND &&
                !copy_member_entry(&entry, source))
                return false;
        }
    }
    return true;
}

static bool copy_job_data(struct source *source)
{
    return walk_table(source->segment, TABLE_JOB, copy_entry, source) &&
           copy_nodes(source, ALL_NODES) && copy_apps_and_session(source, NULL) &&
           walk_table(source->segment, TABLE_RANK, copy_entry, source);
}

bool copy_for_fetch(struct attachment *job, struct ds_segment segment, const struct fetch *request)
{
    struct source source = {job, segment};
    pmix_rank_t rank = request->proc->rank;
    /* A request that looks beyond one rank's own keys may look at these. */
    bool may_read_apps = !PMIX_RANK_IS_VALID(rank) || fetch_names_realm(request) ||
                         (request->key != NULL && key_kind(request->key) != REALM_JOB);
    if (may_read_apps && !job->hash_has_apps &&
        !(job->hash_has_apps = copy_apps_and_session_to_hash(segment, job->self.nspace)))
        return false;
    uint32_t node;
    bool reads_nodes = fetch_reads_nodes(segment, request, &node);
    if (reads_nodes && !copy_nodes(&source, node))
        return false;
    bool reads_realm = fetch_names_realm(request) ||
                       (request->key != NULL && (key_kind(request->key) & KIND_REALM) != REALM_JOB);
    if (reads_realm && !copy_apps_and_session(&source, request->key))
        return false;
    if (request->key != NULL)
        return copy_key_for(&source, rank, request->key) &&
               (!fetch_is_qualified(request) || copy_key_for(&source, rank, PMIX_QUALIFIED_VALUE));
    if (PMIX_RANK_IS_VALID(rank))
        return copy_rank(&source, rank);
    if (rank == PMIX_RANK_WILDCARD)
        return copy_job_data(&source);
    return reads_nodes ||
           (copy_job_data(&source) && walk_table(segment, TABLE_LOCAL, copy_entry, &source) &&
            walk_table(segment, TABLE_REMOTE, copy_entry, &source));
}

bool copy_for_fallback(struct attachment *job, struct ds_segment segment)
{
    struct source source = {job, segment};
    for (pmix_rank_t rank = 0; rank < job->rank_count; rank++)
        if (job->ranks_read[rank] && !copy_rank(&source, rank))
            return false;
    return job != &own_attachment ||
           (copy_job_data(&source) &&
            (!PMIX_RANK_IS_VALID(job->unread_reply) || copy_rank(&source, job->unread_reply)));
}
