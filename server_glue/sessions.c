#include "server_glue/sessions.h"

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "adapter/published.h"
#include "server_glue/fallback.h"
#include "server_glue/job_data.h"

/* Where hash kept an earlier value, or the job is in another session, nothing changes. */
static void publish_session_key(struct job *job, const char *key)
{
    SCOPED_KVALS(found);
    hash_fetch_in_realm(job->nspace->nspace, REALM_SESSION, NULL, key, &found);
    if (last_value(&found) != NULL && !job->session_is_overridden)
        job_put(job, TABLE_SESSION, 0, key, last_value(&found));
    else
        publish_common_data(job);
}

/* With NO_ID, the value has gone to its job's session, or to the one without an id. Every job is
 * sent that one too. */
static void share_value(uint32_t id, const pmix_info_t *info)
{
    for (struct job *job = jobs; job != NULL; job = job->next) {
        if (job->state != JOB_PUBLISHED)
            continue;
        uint32_t own_id = session_id(job_segment(job));
        if ((id != NO_ID && id != own_id) ||
            is_in_table(job_segment(job), TABLE_SESSION, 0, info->key, &info->value))
            continue;
        job->short_reply_outdated = true;
        if (id == own_id || FIRST_SESSION_VALUE_WINS) /* and so its own session does */
            publish_session_key(job, info->key);
        else
            publish_common_data(job);
        flush_segment(job);
    }
}

/* An id of a type that we do not read counts as none, which costs only time. */
static uint32_t id_in(const pmix_info_t *info)
{
    uint32_t id;
    return number_in(&info->value, &id) ? id : NO_ID;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void share_session_values(uint32_t id, const pmix_info_t info[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (HAS_KEY(&info[i], PMIX_SESSION_ID))
            id = id_in(&info[i]);
    for (size_t i = 0; i < count; i++) {
        size_t size;
        const pmix_info_t *array = infos_in(&info[i].value, &size);
        if (HAS_KEY(&info[i], PMIX_SESSION_INFO_ARRAY))
            share_session_values(id, array, size);
        else if (!HAS_KEY(&info[i], PMIX_SESSION_ID) && !HAS_KEY(&info[i], PMIX_NODE_INFO_ARRAY))
            share_value(id, &info[i]);
    }
}

void share_session_array(const pmix_value_t *array)
{
    size_t count;
    const pmix_info_t *infos = infos_in(array, &count);
    share_session_values(NO_ID, infos, count);
}

static bool is_any_job_published(void)
{
    for (const struct job *job = jobs; job != NULL; job = job->next)
        if (job->state == JOB_PUBLISHED)
            return true;
    return false;
}

void share_session_changes(const pmix_info_t info[], size_t count)
{
    if (!is_any_job_published()) /* which saves a walk over the arrays of a large job */
        return;
    uint32_t id = NO_ID;
    for (size_t i = 0; i < count; i++) {
        if (HAS_KEY(&info[i], PMIX_PROC_DATA) || HAS_KEY(&info[i], PMIX_NODE_INFO_ARRAY))
            continue;
        if (HAS_KEY(&info[i], PMIX_SESSION_ID))
            id = id_in(&info[i]);
        else if (HAS_KEY(&info[i], PMIX_SESSION_INFO_ARRAY))
            share_session_array(&info[i].value);
        else if (key_kind(info[i].key) == REALM_SESSION)
            share_value(id, &info[i]);
    }
}
