#include "server_glue/qualified.h"

#include "adapter/hash.h"
#include "adapter/kval.h"
#include "adapter/qualified.h"
#include "server_glue/fallback.h"

static void put_names(struct job *job, enum table table, pmix_rank_t rank,
                      const struct qualified_id *id, uint64_t names)
{
    job_put_encoded(job, table, rank, id->of_key.text,
                    (struct ds_bytes){&names, sizeof(names), PMIX_UINT64});
}

/* Each entry goes in before the one that leads a reader to it. */
static void put_array(struct job *job, enum table table, pmix_rank_t rank,
                      const pmix_value_t *array, uint32_t number)
{
    size_t count;
    const pmix_info_t *infos = infos_in(array, &count);
    struct qualified_id id = qualified_id_of_array(infos, count);
    uint32_t unused;
    bool mixed =
        id.names == MIXED_NAMES ||
        find_qualified_number(job_segment(job), table, rank, &id, &unused) == QUALIFIED_ASK_HASH;
    job_put(job, table, rank, qualified_slot(number).text, array);
    if (!mixed)
        job_put_number(job, table, rank, id.of_value.text, number);
    put_names(job, table, rank, &id, mixed ? MIXED_NAMES : id.names);
}

static void advance_revision(struct job *job, enum table table, pmix_rank_t rank)
{
    job_put_number(job, table, rank, QUALIFIED_REVISION,
                   qualified_revision(job_segment(job), table, rank) + 1);
}

void publish_all_qualified(struct job *job, enum table table, pmix_rank_t rank)
{
    SCOPED_KVALS(pairs);
    if (hash_fetch_rank(job->nspace->nspace, rank, table == TABLE_LOCAL ? PMIX_LOCAL : PMIX_REMOTE,
                        &pairs) == PMIX_ERR_NOMEM)
        give_up_for_status(job, "reading a rank's qualified values", PMIX_ERR_NOMEM);
    uint32_t count = 0;
    pmix_kval_t *pair;
    advance_revision(job, table, rank);
    PMIX_LIST_FOREACH(pair, &pairs, pmix_kval_t)
        if (key_is_qualified_value(pair->key))
            put_array(job, table, rank, pair->value, count++);
    job_put_number(job, table, rank, PMIX_QUALIFIED_VALUE, count);
    advance_revision(job, table, rank);
}

void publish_qualified(struct job *job, enum table table, pmix_rank_t rank,
                       const pmix_value_t *array)
{
    size_t size;
    const pmix_info_t *infos = infos_in(array, &size);
    struct qualified_id id = qualified_id_of_array(infos, size);
    uint32_t number, count = 0;
    enum qualified_match match = find_qualified_number(job_segment(job), table, rank, &id, &number);
    if (match == QUALIFIED_FOUND) {
        job_put(job, table, rank, qualified_slot(number).text, array);
    } else if (match == QUALIFIED_ABSENT && id.names != MIXED_NAMES) {
        find_number(job_segment(job), table, rank, PMIX_QUALIFIED_VALUE, &count);
        put_array(job, table, rank, array, count);
        job_put_number(job, table, rank, PMIX_QUALIFIED_VALUE, count + 1);
    } else {
        /* Only hash knows which value this one has replaced. */
        put_names(job, table, rank, &id, MIXED_NAMES);
        publish_all_qualified(job, table, rank);
    }
}

void withdraw_qualified(struct job *job, enum table table, pmix_rank_t rank, const char *key)
{
    struct qualified_id id = qualified_id_of_request(key, NULL, 0);
    struct ds_bytes names;
    if (ds_lookup(job_segment(job), table, rank, id.of_key.text, &names) == DS_FOUND) {
        put_names(job, table, rank, &id, MIXED_NAMES);
        publish_all_qualified(job, table, rank);
    }
}

static bool remove_if_qualified(const struct ds_entry *entry, void *job)
{
    if (key_is_qualified_entry(entry->key.text) && strcmp(entry->key.text, QUALIFIED_REVISION) != 0)
        job_remove(job, entry->table, entry->row, entry->key.text);
    return true;
}

void remove_all_qualified(struct job *job, enum table table, pmix_rank_t rank)
{
    uint32_t count;
    if (!find_number(job_segment(job), table, rank, PMIX_QUALIFIED_VALUE, &count))
        return;
    advance_revision(job, table, rank);
    if (!ds_walk_row(job_segment(job), table, rank, remove_if_qualified, job))
        give_up_for_status(job, "removing a rank's qualified values", PMIX_ERR_NOMEM);
    advance_revision(job, table, rank);
}
