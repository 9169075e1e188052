#include "server_glue/units.h"

#include "adapter/codec.h"
#include "adapter/kval.h"
#include "server_glue/fallback.h"
#include "server_glue/job_data.h"
#include "server_glue/nodes.h"
#include "server_glue/realms.h"

/* hash looks for an app's key among that app's own nodes first, which no rank is sent. */
static bool some_app_has_nodes;

/* NOLINTNEXTLINE(misc-no-recursion) */
void note_nodes_in_apps(const char *key, const pmix_value_t *value)
{
    bool of_app = strcmp(key, PMIX_APP_INFO_ARRAY) == 0;
    if (!of_app && strcmp(key, PMIX_JOB_INFO_ARRAY) != 0)
        return;
    size_t count;
    const pmix_info_t *infos = infos_in(value, &count);
    for (size_t i = 0; i < count; i++) {
        some_app_has_nodes |= of_app && HAS_KEY(&infos[i], PMIX_NODE_INFO_ARRAY);
        note_nodes_in_apps(infos[i].key, &infos[i].value);
    }
}

static pmix_info_t info_of_app(uint32_t number)
{
    return (pmix_info_t){PMIX_APPNUM, .value = {PMIX_UINT32, .data.uint32 = number}};
}

static pmix_info_t info_of_node(struct node_name name)
{
    if (name.id != NO_ID)
        return (pmix_info_t){PMIX_NODEID, .value = {PMIX_UINT32, .data.uint32 = name.id}};
    return (pmix_info_t){PMIX_HOSTNAME,
                         .value = {PMIX_STRING, .data.string = (char *)name.hostname}};
}

static struct node_name own_node(void)
{
    return (struct node_name){pmix_globals.hostname, NO_ID};
}

static void fetch_in_realm(struct job *job, enum realm realm, const pmix_info_t *member,
                           const char *key, pmix_list_t *found)
{
    if (hash_fetch_in_realm(job->nspace->nspace, realm, member, key, found) == PMIX_ERR_NOMEM)
        give_up_for_status(job, "reading the job's data", PMIX_ERR_NOMEM);
}

static void put_or_remove(struct job *job, enum table table, uint32_t row, const char *key,
                          const pmix_value_t *value)
{
    if (value != NULL)
        job_put(job, table, row, key, value);
    else
        job_remove(job, table, row, key);
}

/* The functions below return false if it takes all the common data to tell what has changed. */

/* A search by name crashes in some releases when it meets a node without one. */
static bool can_fetch_node(const struct job *job, struct node_name name)
{
    return name.id != NO_ID || !job->has_nameless_node;
}

static bool publish_key(struct job *job, enum realm realm, const pmix_info_t *member, uint32_t row,
                        const char *key)
{
    SCOPED_KVALS(found);
    fetch_in_realm(job, realm, member, key, &found);
    if (last_value(&found) == NULL)
        return false;
    if (realm == REALM_APP)
        job_put(job, TABLE_APP, row, key, last_value(&found));
    else
        put_node_value(job, row, key, last_value(&found));
    return true;
}

/* Only hash knows which node a new name or id has led to. */
static bool publish_whole_node(struct job *job, struct node_name name)
{
    SCOPED_KVALS(found);
    pmix_info_t node = info_of_node(name);
    fetch_in_realm(job, REALM_NODE, &node, NULL, &found);
    if (last_value(&found) == NULL)
        return false;
    size_t count;
    const pmix_info_t *infos = infos_in(last_value(&found), &count);
    publish_node(job, infos, count,
                 name.id == NO_ID && strcmp(name.hostname, pmix_globals.hostname) == 0);
    return true;
}

static bool publish_node_keys(struct job *job, struct node_name name, const pmix_info_t infos[],
                              size_t count)
{
    uint32_t row;
    if (!can_fetch_node(job, name))
        return false;
    pmix_info_t node = info_of_node(name);
    bool is_done = find_known_node(job, name, &row);
    for (size_t i = 0; i < count && is_done; i++)
        if (!names_node(&infos[i]))
            is_done = publish_key(job, REALM_NODE, &node, row, infos[i].key);
    if (!is_done && !publish_whole_node(job, name))
        return false;
    advance_node_revision(job);
    return true;
}

static bool publish_app_key(struct job *job, uint32_t number, const char *key)
{
    if (some_app_has_nodes)
        return false;
    pmix_info_t app = info_of_app(number);
    return publish_key(job, REALM_APP, &app, app_row(job, number), key);
}

static bool publish_app(struct job *job, const pmix_info_t infos[], size_t count)
{
    uint32_t number = 0;
    for (const pmix_info_t *info = infos; info < infos + count; info++)
        if (HAS_KEY(info, PMIX_APPNUM) && !number_in(&info->value, &number))
            return false;
    for (const pmix_info_t *info = infos; info < infos + count; info++)
        if (!HAS_KEY(info, PMIX_APPNUM) && !publish_app_key(job, number, info->key))
            return false;
    return true;
}

static bool publish_array(struct job *job, struct unit unit, const pmix_value_t *array)
{
    size_t count;
    const pmix_info_t *infos = infos_in(array, &count);
    struct node_name name;
    if (unit.kind == UNIT_APP)
        return publish_app(job, infos, count);
    if (unit.kind == UNIT_SESSION) /* the array may have moved the job into a session */
        return session_id(job_segment(job)) != NO_ID;
    if (!read_node_name(infos, count, &name))
        return false;
    return publish_node_keys(job, name, infos, count);
}

static bool publish_lone_session_key(struct job *job, const char *key, const pmix_value_t *value)
{
    if (strcmp(key, PMIX_SESSION_ID) == 0)
        return false;
    if (session_id(job_segment(job)) != NO_ID) /* ranks then leave lone keys behind */
        return !job->session_is_overridden;
    SCOPED_KVALS(found);
    if (!FIRST_SESSION_VALUE_WINS)
        fetch_in_realm(job, REALM_SESSION, NULL, key, &found);
    put_or_remove(job, TABLE_SESSION, 0, key, last_value(&found) ?: value);
    job->session_is_overridden = true;
    return true;
}

/* hash keeps such a key among the job's values. A rank takes it for its own node or the first app,
 * unless their array has the key. */
static bool publish_lone_key(struct job *job, enum realm realm, const char *key,
                             const pmix_value_t *value)
{
    if (realm == REALM_SESSION)
        return publish_lone_session_key(job, key, value);
    if (realm == REALM_NODE ? !can_fetch_node(job, own_node()) : some_app_has_nodes)
        return false;
    SCOPED_KVALS(found);
    pmix_info_t member = realm == REALM_APP ? info_of_app(0) : info_of_node(own_node());
    if (!(key_kind(key) & KIND_IDENTITY))
        fetch_in_realm(job, realm, &member, key, &found);
    if (last_value(&found) != NULL)
        return true;
    if (realm == REALM_APP) {
        put_or_remove(job, TABLE_APP, 0, key, value);
    } else {
        put_or_remove(job, TABLE_NODE, own_node_row(job), key, value);
        advance_node_revision(job);
    }
    return true;
}

static bool publish_common_value(struct job *job, struct unit unit, const char *key,
                                 const pmix_value_t *value)
{
    if (unit.is_array)
        return publish_array(job, unit, value);
    if (unit.kind != UNIT_JOB)
        return publish_lone_key(job, (enum realm)unit.kind, key, value);
    put_or_remove(job, TABLE_JOB, 0, key, value);
    return true;
}

void publish_stored_value(struct job *job, pmix_rank_t rank, const char *key,
                          const pmix_value_t *value)
{
    struct unit unit = unit_of_value(rank, key, value);
    if (unit.kind != UNIT_RANK)
        job->short_reply_outdated = true;
    if (key_is_qualified_value(key)) {
        job->needs_whole_reply = true;
    } else if (unit.kind != UNIT_RANK) {
        if (job->state == JOB_PUBLISHED && !publish_common_value(job, unit, key, value))
            publish_common_data(job);
    } else if (unit.is_array) {
        publish_rank_data(job, unit.rank);
    } else if (rank < job->nspace->nprocs) {
        put_or_remove(job, TABLE_RANK, rank, key, value);
    }
}

/* hash passes some keys on to others in libpmix, and keeps no value for them. */
static bool publish_if_kept(struct job *job, const char *key)
{
    SCOPED_KVALS(found);
    if (hash_fetch_key(job->nspace->nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL, key, &found) ==
        PMIX_ERR_NOMEM)
        return false;
    if (last_value(&found) != NULL)
        job_put(job, TABLE_JOB, 0, key, last_value(&found));
    return true;
}

/* Here hash itself files a lone key under this node, the only app or the session. */
static bool publish_filed_key(struct job *job, const pmix_info_t *info)
{
    const char *key = info->key;
    enum realm realm = key_kind(key) & KIND_REALM;
    if (names_node(info))
        return false;
    if (realm == REALM_NODE)
        return publish_node_keys(job, own_node(), info, 1);
    if (realm == REALM_APP)
        return publish_app_key(job, 0, key);
    if (realm == REALM_SESSION) /* an id may have moved the job into a session */
        return strcmp(key, PMIX_SESSION_ID) != 0 || session_id(job_segment(job)) != NO_ID;
    return publish_if_kept(job, key);
}

void publish_registered_value(struct job *job, const pmix_info_t *info)
{
    /* libpmix registers the second for every job, and a fetch would leak 32 bytes on 4.2.2. */
    if (key_kind(info->key) & KIND_CONTAINER || HAS_KEY(info, PMIX_BFROPS_MODULE)) {
        publish_stored_value(job, PMIX_RANK_WILDCARD, info->key, &info->value);
        return;
    }
    job->short_reply_outdated = true;
    if (job->state == JOB_PUBLISHED && !publish_filed_key(job, info))
        publish_common_data(job);
}
