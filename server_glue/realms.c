#include "server_glue/realms.h"

#include "adapter/kval.h"
#include "adapter/published.h"
#include "server_glue/fallback.h"
#include "server_glue/nodes.h"

uint32_t app_row(struct job *job, uint32_t number)
{
    uint32_t row;
    if (find_app(job_segment(job), number, &row))
        return row;
    row = APPS_IN_OWN_ROW + job->further_app_rows++;
    job_put_number(job, TABLE_INDEX, INDEX_APP_NUMBERS, id_name(row).text, number);
    job_put_number(job, TABLE_INDEX, INDEX_APP_ROWS, id_name(number).text, row);
    return row;
}

/* hash puts an app's or a session's number first. */
static void publish_app(struct job *job, const pmix_info_t *infos, size_t count)
{
    if (count == 0)
        return;
    uint32_t row = app_row(job, infos->value.data.uint32);
    for (size_t i = 1; i < count; i++)
        if (!repeats_key(infos, i))
            job_put(job, TABLE_APP, row, infos[i].key, &infos[i].value);
}

/* Adds a session's value to `winners`, where it may lose against or replace an earlier one. */
static bool enter_session_value(pmix_list_t *winners, const char *key, const pmix_value_t *value)
{
    struct pair *known = find_pair(winners, key);
    if (known != NULL) {
        if (FIRST_SESSION_VALUE_WINS)
            return true;
        delete_pair(winners, known);
    }
    pmix_value_t *copy = append_kval(winners, key);
    return copy != NULL && PMIx_Value_xfer(copy, value) == PMIX_SUCCESS;
}

/* A key can come once for every job that the session has had, and a reader must never see a value
 * that loses. */
static void publish_session(struct job *job, pmix_list_t *pairs)
{
    SCOPED_KVALS(winners);
    bool ok = true, has_id = false, has_array = false;
    job->session_is_overridden = false;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        size_t count = 0;
        const pmix_info_t *infos =
            PMIX_CHECK_KEY(pair, PMIX_SESSION_INFO_ARRAY) ? infos_in(pair->value, &count) : NULL;
        /* hash files the lone keys under a session without an id, and leaves that for one with. */
        if (count > 0 && infos->value.data.uint32 != NO_ID && !has_id) {
            has_id = true;
            clear_kvals(&winners);
            job->session_is_overridden = false;
        }
        has_id |= PMIX_CHECK_KEY(pair, PMIX_SESSION_ID);
        for (size_t i = 1; i < count; i++)
            ok &= enter_session_value(&winners, infos[i].key, &infos[i].value);
        if (key_kind(pair->key) == REALM_SESSION)
            ok &= enter_session_value(&winners, pair->key, pair->value);
        /* After the job's own session comes the one without an id. */
        job->session_is_overridden |= (key_kind(pair->key) & KIND_REALM) == REALM_SESSION ||
                                      (has_array && count > 1 && !FIRST_SESSION_VALUE_WINS);
        has_array |= count > 0;
    }
    if (!ok)
        give_up_for_status(job, "reading the session's data", PMIX_ERR_NOMEM);
    PMIX_LIST_FOREACH(pair, &winners, pmix_kval_t)
        job_put(job, TABLE_SESSION, 0, pair->key, pair->value);
}

static bool is_array_of_own_node(const struct job *job, const pmix_kval_t *pair)
{
    size_t count;
    const pmix_info_t *infos = infos_in(pair->value, &count);
    struct node_name name;
    return PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY) && read_node_name(infos, count, &name) &&
           is_own_hostname(job, name.hostname);
}

/* Returns NULL if there is none. */
static const pmix_kval_t *find_own_array(const struct job *job, pmix_list_t *pairs)
{
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t)
        if (is_array_of_own_node(job, pair))
            return pair;
    return NULL;
}

static void publish_array(struct job *job, const pmix_kval_t *pair, bool is_own_node)
{
    size_t count;
    const pmix_info_t *infos = infos_in(pair->value, &count);
    if (PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY))
        publish_node(job, infos, count, is_own_node);
    else if (PMIX_CHECK_KEY(pair, PMIX_APP_INFO_ARRAY))
        publish_app(job, infos, count);
    else if (!PMIX_CHECK_KEY(pair, PMIX_SESSION_INFO_ARRAY))
        job->needs_whole_reply = true;
    else if (count > 0 && infos->value.data.uint32 != UINT32_MAX)
        job_put(job, TABLE_INDEX, INDEX_JOB, PMIX_SESSION_ID, &infos->value);
}

/* Whether the pair is the array of this node, or of the first app, and has the key. */
static bool array_covers(const struct job *job, const pmix_kval_t *pair, enum realm realm,
                         const char *key)
{
    size_t count;
    const pmix_info_t *infos = infos_in(pair->value, &count);
    bool is_wanted_array = realm == REALM_APP ? PMIX_CHECK_KEY(pair, PMIX_APP_INFO_ARRAY) &&
                                                    count > 0 && infos->value.data.uint32 == 0
                                              : is_array_of_own_node(job, pair);
    for (size_t i = 0; is_wanted_array && i < count; i++)
        if (PMIX_CHECK_KEY(&infos[i], key) && !(key_kind(key) & KIND_IDENTITY))
            return true;
    return false;
}

/* A node's or an app's key on its own is for this node or the first app, unless an array has it. */
static void publish_lone_key(struct job *job, pmix_list_t *pairs, const pmix_kval_t *lone,
                             enum realm realm)
{
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t)
        if (array_covers(job, pair, realm, lone->key))
            return;
    if (realm == REALM_APP)
        job_put(job, TABLE_APP, 0, lone->key, lone->value);
    else
        job_put(job, TABLE_NODE, own_node_row(job), lone->key, lone->value);
}

/* A job's array comes after its lone values, and wins over them. That must not undo a value which
 * the host has stored on its own since then. */
static void publish_job_value(struct job *job, pmix_list_t *pairs, const pmix_kval_t *candidate)
{
    const pmix_kval_t *first = NULL, *last = NULL;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        if (PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY) && last != NULL)
            break; /* thousands may follow, but none of the job's own values */
        if (strcmp(pair->key, candidate->key) != 0)
            continue;
        first = first ?: pair;
        last = pair;
    }
    if (candidate == last &&
        (first == last || !is_in_table(job_segment(job), TABLE_JOB, 0, first->key, first->value)))
        job_put(job, TABLE_JOB, 0, last->key, last->value);
}

void publish_realms(struct job *job, pmix_list_t *pairs)
{
    const pmix_kval_t *own_node = find_own_array(job, pairs);
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t)
        if (key_kind(pair->key) & KIND_CONTAINER)
            publish_array(job, pair, pair == own_node);
    publish_session(job, pairs);

    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        uint8_t kind = key_kind(pair->key);
        enum realm realm = kind & KIND_REALM;
        if (realm == REALM_JOB && !(kind & KIND_CONTAINER))
            publish_job_value(job, pairs, pair);
        else if (realm == REALM_NODE || realm == REALM_APP)
            publish_lone_key(job, pairs, pair, realm);
    }
    advance_node_revision(job);
}
