#include "server_glue/nodes.h"

#include "adapter/codec.h"
#include "adapter/kval.h"

static struct node_name name_in_row(const struct job *job, uint32_t row)
{
    struct node_name name = {NULL, NO_ID};
    struct ds_bytes bytes;
    if (ds_lookup(job_segment(job), TABLE_INDEX, INDEX_FIRST_NODE + row, PMIX_HOSTNAME, &bytes) ==
        DS_FOUND)
        name.hostname = bytes.data;
    find_number(job_segment(job), TABLE_INDEX, INDEX_FIRST_NODE + row, PMIX_NODEID, &name.id);
    return name;
}

const char *hostname_in_row(const struct job *job, uint32_t row)
{
    return name_in_row(job, row).hostname;
}

/* Not by an alias, which hash disregards when it merges arrays. */
static bool find_exact_hostname(const struct job *job, const char *hostname, uint32_t *row)
{
    return hostname != NULL && find_node(job_segment(job), hostname, NO_ID, row) &&
           strcmp(hostname_in_row(job, *row) ?: "", hostname) == 0;
}

/* hash takes a name that comes with a second id for a second node. */
static bool find_by_hostname(const struct job *job, struct node_name name, uint32_t *row)
{
    if (!find_exact_hostname(job, name.hostname, row))
        return false;
    if (name.id == NO_ID)
        return true;
    uint32_t id = name_in_row(job, *row).id;
    return id == NO_ID || id == name.id;
}

static bool has_other_hostname(const struct job *job, struct node_name name, uint32_t row)
{
    const char *hostname = name_in_row(job, row).hostname;
    return hostname != NULL && name.hostname != NULL && strcmp(hostname, name.hostname) != 0;
}

static void put_text(struct job *job, uint32_t row, const char *key, const char *text)
{
    job_put(job, TABLE_INDEX, row, key, &(pmix_value_t){PMIX_STRING, .data.string = (char *)text});
}

/* A name goes before any alias, and among equals the first node wins. */
static void give_hostname(struct job *job, uint32_t row, const char *hostname)
{
    uint32_t namesake;
    put_text(job, INDEX_FIRST_NODE + row, PMIX_HOSTNAME, hostname);
    if (!find_exact_hostname(job, hostname, &namesake))
        job_put_number(job, TABLE_INDEX, INDEX_NODE_ROWS, hostname, row);
}

static void give_alias(struct job *job, uint32_t row, const char *alias)
{
    uint32_t namesake;
    if (*alias != '\0' && *alias != '#' && !find_node(job_segment(job), alias, NO_ID, &namesake))
        job_put_number(job, TABLE_INDEX, INDEX_NODE_ROWS, alias, row);
}

/* The list is like "a,b". Only hash resolves what is too long for a host name. */
static void give_aliases(struct job *job, uint32_t row, const char *list)
{
    for (size_t length; *list != '\0'; list += length + (list[length] == ',')) {
        char alias[HOSTNAME_SIZE];
        length = strcspn(list, ",");
        if (snprintf(alias, sizeof(alias), "%.*s", (int)length, list) < HOSTNAME_SIZE)
            give_alias(job, row, alias);
    }
}

static void give_id(struct job *job, uint32_t row, uint32_t id)
{
    job_put_number(job, TABLE_INDEX, INDEX_FIRST_NODE + row, PMIX_NODEID, id);
    if (id != row)
        job_put_number(job, TABLE_INDEX, INDEX_NODE_ROWS, id_name(id).text, row);
}

static uint32_t row_for_filed_name(struct job *job, struct node_name name)
{
    uint32_t row, row_of_id;
    bool id_is_known = name.id != NO_ID && find_node(job_segment(job), NULL, name.id, &row_of_id);
    if (!find_by_hostname(job, name, &row)) {
        bool is_new = !id_is_known || has_other_hostname(job, name, row_of_id);
        row = is_new ? job->node_rows : row_of_id;
        job->node_rows += is_new;
        job->has_nameless_node |= is_new && name.hostname == NULL;
        if (name.hostname != NULL)
            give_hostname(job, row, name.hostname);
    }
    if (name.id != NO_ID && !id_is_known)
        give_id(job, row, name.id);
    return row;
}

uint32_t node_row(struct job *job, struct node_name name)
{
    struct hostname room;
    const char *filed = filed_hostname(name.hostname, &room);
    uint32_t row = row_for_filed_name(job, (struct node_name){filed, name.id});
    give_alias(job, row, room.alias);
    if (name.hostname != NULL && *room.alias != '\0' && strcmp(filed, name.hostname) != 0)
        put_text(job, INDEX_WHOLE_NAMES, filed, name.hostname);
    return row;
}

const char *resolve_hostname(const struct job *job, const char *given, struct hostname *room)
{
    uint32_t row;
    if (!find_node(job_segment(job), given, NO_ID, &row))
        return filed_hostname(given, room);
    snprintf(room->name, sizeof(room->name), "%s", hostname_in_row(job, row) ?: given);
    return room->name;
}

bool find_own_node(const struct job *job, uint32_t *row)
{
    return find_node(job_segment(job), pmix_globals.hostname, NO_ID, row);
}

uint32_t own_node_row(struct job *job)
{
    uint32_t row;
    return find_own_node(job, &row)
               ? row
               : node_row(job, (struct node_name){pmix_globals.hostname, NO_ID});
}

bool is_own_hostname(const struct job *job, const char *hostname)
{
    struct hostname room;
    return hostname != NULL &&
           strcmp(hostname, resolve_hostname(job, pmix_globals.hostname, &room)) == 0;
}

bool find_known_node(const struct job *job, struct node_name name, uint32_t *row)
{
    if (!find_node(job_segment(job), name.id == NO_ID ? name.hostname : NULL, name.id, row))
        return false;
    const char *hostname = name_in_row(job, *row).hostname;
    return name.hostname == NULL || (hostname != NULL && strcmp(hostname, name.hostname) == 0);
}

bool read_node_name(const pmix_info_t *infos, size_t count, struct node_name *name)
{
    *name = (struct node_name){NULL, NO_ID};
    for (const pmix_info_t *info = infos; info < infos + count; info++) {
        if (HAS_KEY(info, PMIX_HOSTNAME) && info->value.type == PMIX_STRING)
            name->hostname = info->value.data.string;
        else if (HAS_KEY(info, PMIX_NODEID) && !number_in(&info->value, &name->id))
            return false;
    }
    return name->hostname != NULL || name->id != NO_ID;
}

void index_aliases(struct job *job, uint32_t row, const char *key, const pmix_value_t *value)
{
    if (strcmp(key, PMIX_HOSTNAME_ALIASES) == 0 && value->type == PMIX_STRING)
        give_aliases(job, row, value->data.string ?: "");
}

void put_node_value(struct job *job, uint32_t row, const char *key, const pmix_value_t *value)
{
    job_put(job, TABLE_NODE, row, key, value);
    index_aliases(job, row, key, value);
    uint32_t own_row;
    if (job->has_second_name && find_own_node(job, &own_row) && row == own_row)
        job_put(job, TABLE_NODE, job->row_of_second_name, key, value);
}

void put_node_values(struct job *job, uint32_t row, const pmix_info_t *infos, size_t count)
{
    for (const pmix_info_t *info = infos; info < infos + count; info++)
        if (!names_node(info))
            put_node_value(job, row, info->key, &info->value);
}

void publish_node(struct job *job, const pmix_info_t *infos, size_t count, bool is_own)
{
    struct node_name name;
    if (!read_node_name(infos, count, &name))
        return;
    uint32_t row = node_row(job, is_own ? (struct node_name){name.hostname, NO_ID} : name), unused;
    if (is_own && name.id != NO_ID && !find_node(job_segment(job), NULL, name.id, &unused))
        give_id(job, row, name.id);
    for (size_t i = 0; i < count; i++)
        if (!repeats_key(infos, i))
            put_node_values(job, row, &infos[i], 1);
}

void advance_node_revision(struct job *job)
{
    if (!job->is_in_audit)
        job_put_number(job, TABLE_INDEX, INDEX_JOB, INDEX_NODE_REVISION,
                       node_revision(job_segment(job)) + 1);
}
