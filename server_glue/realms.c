#include "server_glue/realms.h"

#include "adapter/kval.h"

static bool has_key(const struct job *job, enum table table, uint32_t row, const char *key)
{
    struct ds_bytes bytes;
    return ds_lookup(ds_writer_segment(job->writer), table, row, key, &bytes) == DS_FOUND;
}

/* Finds or adds a node, which has a name, an id or both. */
static uint32_t node_row(struct job *job, const char *hostname, uint32_t id)
{
    uint32_t row;
    if (!find_node(ds_writer_segment(job->writer), id != UINT32_MAX ? NULL : hostname, id, &row))
        row = job->node_rows++;
    if (hostname != NULL) {
        pmix_value_t name = {.type = PMIX_STRING, .data.string = (char *)hostname};
        job_put(job, TABLE_INDEX, INDEX_FIRST_NODE + row, PMIX_HOSTNAME, &name);
        if (!has_key(job, TABLE_INDEX, INDEX_NODE_ROWS, hostname))
            job_put_number(job, TABLE_INDEX, INDEX_NODE_ROWS, hostname, row);
    }
    if (id != UINT32_MAX) {
        job_put_number(job, TABLE_INDEX, INDEX_FIRST_NODE + row, PMIX_NODEID, id);
        job_put_number(job, TABLE_INDEX, INDEX_NODE_ROWS, node_id_name(id).text, row);
    }
    return row;
}

bool publish_node(struct job *job, const pmix_info_t *infos, size_t count)
{
    const char *hostname = NULL;
    uint32_t id = UINT32_MAX;
    for (const pmix_info_t *info = infos; info < infos + count; info++) {
        if (PMIX_CHECK_KEY(info, PMIX_HOSTNAME) && info->value.type == PMIX_STRING)
            hostname = info->value.data.string;
        else if (PMIX_CHECK_KEY(info, PMIX_NODEID) && info->value.type == PMIX_UINT32)
            id = info->value.data.uint32;
        else if (PMIX_CHECK_KEY(info, PMIX_NODEID))
            return false;
    }
    uint32_t row = node_row(job, hostname, id);
    for (const pmix_info_t *info = infos; info < infos + count; info++)
        if (!PMIX_CHECK_KEY(info, PMIX_HOSTNAME) && !PMIX_CHECK_KEY(info, PMIX_NODEID))
            job_put(job, TABLE_NODE, row, info->key, &info->value);
    return true;
}

/* hash puts an app's or a session's number first. */
static void publish_app(struct job *job, const pmix_info_t *infos, size_t count)
{
    for (size_t i = 1; i < count; i++)
        job_put(job, TABLE_APP, infos->value.data.uint32, infos[i].key, &infos[i].value);
}

/* Adds a session's value to `winners`, where it may lose against or replace an earlier one. */
static bool enter_session_value(pmix_list_t *winners, const char *key, const pmix_value_t *value)
{
    pmix_kval_t *known;
    PMIX_LIST_FOREACH(known, winners, pmix_kval_t) {
        if (strcmp(known->key, key) != 0)
            continue;
        if (FIRST_SESSION_VALUE_WINS)
            return true;
        pmix_list_remove_item(winners, &known->super);
        PMIX_RELEASE(known);
        break;
    }
    pmix_value_t *copy = append_kval(winners, key);
    return copy != NULL && PMIx_Value_xfer(copy, value) == PMIX_SUCCESS;
}

/* A key can come once for every job that the session has had, and a reader must never see a value
 * that loses. */
static void publish_session(struct job *job, pmix_list_t *pairs)
{
    pmix_list_t winners;
    PMIX_CONSTRUCT(&winners, pmix_list_t);
    bool ok = true;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        size_t count = 0;
        const pmix_info_t *infos =
            PMIX_CHECK_KEY(pair, PMIX_SESSION_INFO_ARRAY) ? infos_in(pair->value, &count) : NULL;
        for (size_t i = 1; i < count; i++)
            ok &= enter_session_value(&winners, infos[i].key, &infos[i].value);
        if (!PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY) && key_kind(pair->key) == REALM_SESSION)
            ok &= enter_session_value(&winners, pair->key, pair->value);
    }
    if (!ok)
        job_fail(job, "reading the session's data", PMIX_ERR_NOMEM);
    PMIX_LIST_FOREACH(pair, &winners, pmix_kval_t)
        job_put(job, TABLE_SESSION, 0, pair->key, pair->value);
    PMIX_LIST_DESTRUCT(&winners);
}

static void publish_array(struct job *job, const pmix_kval_t *pair)
{
    size_t count;
    const pmix_info_t *infos = infos_in(pair->value, &count);
    if (PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY))
        publish_node(job, infos, count);
    else if (PMIX_CHECK_KEY(pair, PMIX_APP_INFO_ARRAY))
        publish_app(job, infos, count);
    else if (!PMIX_CHECK_KEY(pair, PMIX_SESSION_INFO_ARRAY))
        job->partly_published = true;
    else if (count > 0 && infos->value.data.uint32 != UINT32_MAX)
        job_put(job, TABLE_INDEX, INDEX_SESSION, PMIX_SESSION_ID, &infos->value);
}

/* A node's or an app's key on its own is for this node or the first app, unless an array has it. */
static void publish_lone_key(struct job *job, const pmix_kval_t *pair, enum realm realm)
{
    enum table table = realm == REALM_NODE ? TABLE_NODE : TABLE_APP;
    uint32_t row = realm == REALM_NODE ? node_row(job, pmix_globals.hostname, UINT32_MAX) : 0;
    if (!has_key(job, table, row, pair->key))
        job_put(job, table, row, pair->key, pair->value);
}

void publish_realms(struct job *job, pmix_list_t *pairs)
{
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t)
        if (key_kind(pair->key) & KIND_CONTAINER)
            publish_array(job, pair);
    publish_session(job, pairs);

    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        uint8_t kind = key_kind(pair->key);
        enum realm realm = kind & KIND_REALM;
        if (realm == REALM_JOB && !(kind & KIND_CONTAINER))
            job_put(job, TABLE_JOB, 0, pair->key, pair->value);
        else if (realm == REALM_NODE || realm == REALM_APP)
            publish_lone_key(job, pair, realm);
    }
}
