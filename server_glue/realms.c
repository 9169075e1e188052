#include "server_glue/realms.h"

#include "adapter/codec.h"
#include "adapter/kval.h"

static bool has_key(const struct job *job, enum table table, uint32_t row, const char *key)
{
    struct ds_bytes bytes;
    return ds_lookup(job_segment(job), table, row, key, &bytes) == DS_FOUND;
}

/* Where both sides have an id, only that counts. */
static bool find_node_row(const struct job *job, struct node_name name, uint32_t *row)
{
    if (name.id != NO_ID && find_node(job_segment(job), NULL, name.id, row))
        return true;
    return name.hostname != NULL && find_node(job_segment(job), name.hostname, NO_ID, row) &&
           (name.id == NO_ID || !has_key(job, TABLE_INDEX, INDEX_FIRST_NODE + *row, PMIX_NODEID));
}

uint32_t node_row(struct job *job, struct node_name name)
{
    uint32_t row;
    if (!find_node_row(job, name, &row))
        row = job->node_rows++;
    if (name.hostname != NULL &&
        !has_key(job, TABLE_INDEX, INDEX_FIRST_NODE + row, PMIX_HOSTNAME)) {
        pmix_value_t hostname = {.type = PMIX_STRING, .data.string = (char *)name.hostname};
        job_put(job, TABLE_INDEX, INDEX_FIRST_NODE + row, PMIX_HOSTNAME, &hostname);
        if (!has_key(job, TABLE_INDEX, INDEX_NODE_ROWS, name.hostname))
            job_put_number(job, TABLE_INDEX, INDEX_NODE_ROWS, name.hostname, row);
    }
    if (name.id != NO_ID)
        job_put_number(job, TABLE_INDEX, INDEX_FIRST_NODE + row, PMIX_NODEID, name.id);
    if (name.id != NO_ID && name.id != row)
        job_put_number(job, TABLE_INDEX, INDEX_NODE_ROWS, id_name(name.id).text, row);
    return row;
}

bool read_node_name(const pmix_info_t *infos, size_t count, struct node_name *name)
{
    *name = (struct node_name){NULL, NO_ID};
    for (const pmix_info_t *info = infos; info < infos + count; info++) {
        struct ds_bytes id = {&info->value.data, sizeof(uint32_t), info->value.type};
        if (PMIX_CHECK_KEY(info, PMIX_HOSTNAME) && info->value.type == PMIX_STRING)
            name->hostname = info->value.data.string;
        else if (PMIX_CHECK_KEY(info, PMIX_NODEID) && !decode_number(id, &name->id))
            return false;
    }
    return name->hostname != NULL || name->id != NO_ID;
}

bool publish_node(struct job *job, const pmix_info_t *infos, size_t count)
{
    struct node_name name;
    if (!read_node_name(infos, count, &name))
        return false;
    uint32_t row = node_row(job, name);
    for (const pmix_info_t *info = infos; info < infos + count; info++)
        if (!PMIX_CHECK_KEY(info, PMIX_HOSTNAME) && !PMIX_CHECK_KEY(info, PMIX_NODEID))
            job_put(job, TABLE_NODE, row, info->key, &info->value);
    return true;
}

static uint32_t app_row(struct job *job, uint32_t number)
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
    for (size_t i = 1; i < count; i++)
        job_put(job, TABLE_APP, app_row(job, infos->value.data.uint32), infos[i].key,
                &infos[i].value);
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
    bool ok = true, has_id = false;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        size_t count = 0;
        const pmix_info_t *infos =
            PMIX_CHECK_KEY(pair, PMIX_SESSION_INFO_ARRAY) ? infos_in(pair->value, &count) : NULL;
        /* hash files the lone keys under a session without an id, and leaves that for one with. */
        if (count > 0 && infos->value.data.uint32 != NO_ID && !has_id) {
            has_id = true;
            clear_kvals(&winners);
        }
        has_id |= PMIX_CHECK_KEY(pair, PMIX_SESSION_ID);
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
        job_put(job, TABLE_INDEX, INDEX_JOB, PMIX_SESSION_ID, &infos->value);
}

/* Whether the pair is the array of this node, or of the first app, and has the key. */
static bool array_covers(const pmix_kval_t *pair, enum realm realm, const char *key)
{
    size_t count;
    const pmix_info_t *infos = infos_in(pair->value, &count);
    struct node_name name;
    bool is_wanted_array = realm == REALM_APP
                               ? PMIX_CHECK_KEY(pair, PMIX_APP_INFO_ARRAY) && count > 0 &&
                                     infos->value.data.uint32 == 0
                               : PMIX_CHECK_KEY(pair, PMIX_NODE_INFO_ARRAY) &&
                                     read_node_name(infos, count, &name) && name.hostname != NULL &&
                                     strcmp(name.hostname, pmix_globals.hostname) == 0;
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
        if (array_covers(pair, realm, lone->key))
            return;
    if (realm == REALM_APP)
        job_put(job, TABLE_APP, 0, lone->key, lone->value);
    else
        job_put(job, TABLE_NODE, node_row(job, (struct node_name){pmix_globals.hostname, NO_ID}),
                lone->key, lone->value);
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
            publish_lone_key(job, pairs, pair, realm);
    }
}
