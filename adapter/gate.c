#include "adapter/gate.h"

#include <sys/param.h>

#include "adapter/codec.h"
#include "adapter/hostname.h"
#include "adapter/kval.h"
#include "adapter/published.h"

struct copy {
    struct gate *gate;
    struct ds_segment segment;
    const char *key; /* or NULL for all */
    pmix_scope_t scope_of_puts;
};

static bool is_in_server(const struct gate *gate)
{
    return gate->has_own_value == NULL;
}

/* A rank's hash files what it has from other ranks as internal. */
static struct copy start_copy(struct gate *gate, struct ds_segment segment, const char *key)
{
    return (struct copy){gate, segment, key, is_in_server(gate) ? PMIX_REMOTE : PMIX_INTERNAL};
}

bool gate_defer(struct gate *gate, uint32_t ranks, uint32_t nodes)
{
    gate->copied = calloc(howmany((size_t)ranks + nodes, NBBY), 1);
    if (gate->copied == NULL)
        return false;
    gate->ranks = ranks;
    gate->nodes = nodes;
    return true;
}

void gate_mark_node(struct gate *gate, uint32_t row)
{
    if (row < gate->nodes)
        setbit(gate->copied, gate->ranks + row);
}

bool gate_has_copied(const struct gate *gate, enum table table, uint32_t row)
{
    if (!is_in_server(gate) || table == TABLE_REMOTE)
        return false;
    if (table == TABLE_RANK)
        return row >= gate->ranks || isset(gate->copied, row);
    if (table == TABLE_NODE)
        return row >= gate->nodes || isset(gate->copied, gate->ranks + row);
    return true;
}

/* Packing rounds some values, so the host's original must not give way to its own copy. */
static bool hash_has_original(const struct gate *gate, pmix_scope_t scope,
                              const struct ds_entry *entry)
{
    if (!(entry->value.tag & TAG_PACKED))
        return false;
    SCOPED_KVALS(found);
    hash_fetch_key(gate->nspace, entry->row, scope, entry->key.text, &found);
    return last_value(&found) != NULL && encodes_as(last_value(&found), entry->value);
}

/* A reply from the server may have overwritten it in hash. */
static bool restore_own_value(const struct gate *gate, pmix_rank_t rank, const char *key,
                              const pmix_value_t *value)
{
    return value == NULL || hash_store(gate->nspace, rank, PMIX_INTERNAL, key,
                                       (pmix_value_t *)value) == PMIX_SUCCESS;
}

static bool copy_to_rank(const struct copy *copy, const struct ds_entry *entry)
{
    const struct gate *gate = copy->gate;
    pmix_rank_t rank = entry->table == TABLE_JOB ? PMIX_RANK_WILDCARD : entry->row;
    pmix_scope_t scope = entry->table <= TABLE_LOCAL ? copy->scope_of_puts : PMIX_INTERNAL;
    const pmix_value_t *own;
    if (is_in_server(gate)) {
        /* A server gives hash each qualified value before it publishes it. */
        if (key_is_qualified_value(entry->key.text) || hash_has_original(gate, scope, entry))
            return true;
    } else if (gate->has_own_value(gate, rank, entry->key, &own)) {
        return restore_own_value(gate, rank, entry->key.text, own);
    }
    pmix_status_t status =
        hash_store_encoded(gate->nspace, rank, scope, entry->key.text, entry->value);
    return status == PMIX_SUCCESS || status == PMIX_ERR_UNKNOWN_DATA_TYPE;
}

/* hash takes a new value of an app or a session in an array that has their number. */
static bool copy_in_array(const struct gate *gate, uint32_t number, const struct ds_entry *entry)
{
    bool of_app = entry->table == TABLE_APP;
    SCOPED_KVALS(pairs);
    if (append_decoded(&pairs, of_app ? PMIX_APPNUM : PMIX_SESSION_ID,
                       (struct ds_bytes){&number, sizeof(number), PMIX_UINT32}) != PMIX_SUCCESS)
        return false;
    if (!append_entry(entry, &pairs))
        return false;
    return hash_store_array(gate->nspace, of_app ? PMIX_APP_INFO_ARRAY : PMIX_SESSION_INFO_ARRAY,
                            &pairs) == PMIX_SUCCESS;
}

static bool copy_session_value(const struct copy *copy, const struct ds_entry *entry)
{
    const char *nspace = copy->gate->nspace;
    SCOPED_KVALS(found);
    hash_fetch_in_realm(nspace, REALM_SESSION, NULL, entry->key.text, &found);
    if (last_value(&found) != NULL && encodes_as(last_value(&found), entry->value))
        return true;
    uint32_t id = session_id(copy->segment);
    if (id != NO_ID && (last_value(&found) == NULL || !FIRST_SESSION_VALUE_WINS))
        return copy_in_array(copy->gate, id, entry);
    if (key_kind(entry->key.text) != REALM_SESSION) /* hash takes no other key without an array */
        return true;
    SCOPED_KVALS(pairs);
    if (!append_entry(entry, &pairs))
        return false;
    return hash_replace_session_values(nspace, &pairs) == PMIX_SUCCESS;
}

static bool copy_entry(const struct ds_entry *entry, void *context)
{
    const struct copy *copy = context;
    if (copy->key != NULL && strcmp(copy->key, entry->key.text) != 0)
        return true;
    if (entry->table == TABLE_SESSION) /* or else hash has the session among the job's values */
        return HASH_FILES_KEYS_BY_REALM ? copy_session_value(copy, entry) : true;
    if (entry->table != TABLE_APP)
        return copy_to_rank(copy, entry);
    uint32_t app = app_in_row(copy->segment, entry->row);
    return app != NO_ID ? copy_in_array(copy->gate, app, entry) : true;
}

static bool copy_row(struct copy copy, enum table table, uint32_t row)
{
    struct gate *gate = copy.gate;
    if (gate_has_copied(gate, table, row))
        return true;
    bool is_for_good = is_in_server(gate) && table == TABLE_RANK;
    if (is_for_good)
        copy.key = NULL;
    if (copy.key != NULL && !key_is_qualified_value(copy.key)) {
        struct ds_entry entry = {table, row, .key = ds_name_of(copy.key)};
        uint32_t scratch;
        if (!find_in_table(copy.segment, table, row, copy.key, &entry.value, &scratch))
            return true;
        return copy_entry(&entry, &copy);
    }
    if (!walk_row(copy.segment, table, row, copy_entry, &copy))
        return false;
    if (is_for_good)
        setbit(gate->copied, row);
    return true;
}

static bool copy_table(struct copy copy, enum table table)
{
    /* Row 0 is walked in any case: that reports a corrupt directory. */
    for (uint32_t row = 0, rows = MAX(row_limit(copy.segment, table), 1); row < rows; row++)
        if (!copy_row(copy, table, row))
            return false;
    return true;
}

/* As a node's key, an id is a value like any other. In an array it would name another node. */
static bool append_unless_identity(const struct ds_entry *entry, void *pairs)
{
    return entry->kind & KIND_IDENTITY || append_entry(entry, pairs);
}

/* A hash that cuts the domain off again then has the whole name as an alias. */
static bool restore_whole_name(struct ds_segment segment, pmix_list_t *names)
{
    struct pair *name = find_pair(names, PMIX_HOSTNAME);
    struct ds_bytes whole;
    if (name == NULL || ds_lookup(segment, TABLE_INDEX, INDEX_WHOLE_NAMES, name->value->data.string,
                                  &whole) != DS_FOUND)
        return true;
    struct hostname room;
    if (strcmp(filed_hostname(whole.data, &room), name->value->data.string) != 0)
        return true;
    delete_pair(names, name);
    return append_decoded(names, PMIX_HOSTNAME, whole) == PMIX_SUCCESS;
}

static bool copy_node(struct gate *gate, struct ds_segment segment, uint32_t row)
{
    if (gate_has_copied(gate, TABLE_NODE, row))
        return true;
    SCOPED_KVALS(pairs);
    if (!ds_walk_row(segment, TABLE_INDEX, INDEX_FIRST_NODE + row, append_entry, &pairs))
        return false;
    if (last_pair(&pairs) == NULL)
        return true;
    if (!restore_whole_name(segment, &pairs))
        return false;
    if (!ds_walk_row(segment, TABLE_NODE, row, append_unless_identity, &pairs))
        return false;
    if (hash_store_array(gate->nspace, PMIX_NODE_INFO_ARRAY, &pairs) != PMIX_SUCCESS)
        return false;
    gate_mark_node(gate, row);
    return true;
}

bool gate_copy_nodes(struct gate *gate, struct ds_segment segment)
{
    /* hash takes long over many nodes, so they are not copied again while none has changed. */
    uint32_t revision = node_revision(segment) + 1;
    if (gate->revision_of_all_nodes == revision)
        return true;
    for (uint32_t row = 0; row < node_count(segment); row++)
        if (!copy_node(gate, segment, row))
            return false;
    gate->revision_of_all_nodes = revision;
    return true;
}

/* A name that the segment lacks may still lead hash to a node, once it has cut off a domain. */
static bool copy_named_node(struct gate *gate, struct ds_segment segment, const pmix_info_t infos[],
                            size_t count, const char *unnamed)
{
    uint32_t row;
    if (find_named_node(segment, infos, count, unnamed, &row))
        return copy_node(gate, segment, row);
    return gate_copy_nodes(gate, segment);
}

bool gate_copy_rank_data(struct gate *gate, struct ds_segment segment, pmix_rank_t rank)
{
    return copy_row(start_copy(gate, segment, NULL), TABLE_RANK, rank);
}

bool gate_copy_job_data(struct gate *gate, struct ds_segment segment)
{
    if (is_in_server(gate) && gate->copied == NULL)
        return true;
    if (!gate_copy_nodes(gate, segment))
        return false;
    for (enum table table = TABLE_RANK; table <= TABLE_APP; table++)
        if (!copy_table(start_copy(gate, segment, NULL), table))
            return false;
    free(gate->copied);
    gate->copied = NULL;
    gate->ranks = gate->nodes = 0;
    return true;
}

/* What comes later replaces what came before, so this is the reverse of find_published's order. */
static bool copy_puts(struct copy copy, pmix_rank_t rank)
{
    if (rank == PMIX_RANK_UNDEF)
        return copy_table(copy, TABLE_LOCAL) && copy_table(copy, TABLE_REMOTE);
    return copy_row(copy, TABLE_LOCAL, rank) && copy_row(copy, TABLE_REMOTE, rank);
}

bool gate_copy_puts(struct gate *gate, struct ds_segment segment, pmix_rank_t rank,
                    pmix_scope_t scope)
{
    return copy_puts((struct copy){gate, segment, NULL, scope}, rank);
}

static bool has_own_value(const struct copy *copy, pmix_rank_t rank, const pmix_value_t **value)
{
    return !is_in_server(copy->gate) && copy->key != NULL &&
           copy->gate->has_own_value(copy->gate, rank, ds_name_of(copy->key), value);
}

static bool copy_rank(struct copy copy, pmix_rank_t rank, pmix_scope_t scope)
{
    const pmix_value_t *own;
    if (has_own_value(&copy, rank, &own))
        return restore_own_value(copy.gate, rank, copy.key, own);
    if (rank == PMIX_RANK_WILDCARD)
        return copy_row(copy, TABLE_JOB, 0);
    bool reads_job_data = scope != PMIX_LOCAL && scope != PMIX_REMOTE,
         reads_puts = scope != PMIX_INTERNAL || copy.scope_of_puts == PMIX_INTERNAL;
    if (reads_job_data && !copy_row(copy, TABLE_RANK, rank))
        return false;
    return !reads_puts || copy_puts(copy, rank);
}

/* For an undefined rank, hash gives the value of the lowest rank that has the key. Some releases
 * then look among the job's values. */
static bool copy_lowest_rank(struct copy copy, pmix_scope_t scope)
{
    for (enum table table = TABLE_REMOTE; table <= TABLE_RANK; table++) {
        for (uint32_t rank = 0; find_next_row(copy.segment, table, copy.key, &rank); rank++) {
            if (!copy_rank(copy, rank, scope))
                return false;
            /* A value that only hash knows may have been deleted, and then the next rank's counts.
             */
            const pmix_value_t *own;
            if (!has_own_value(&copy, rank, &own) || own != NULL)
                break;
        }
    }
    return copy_rank(copy, PMIX_RANK_WILDCARD, scope);
}

static bool copy_for_ranks(struct copy copy, const struct fetch *request)
{
    if (request->proc->rank != PMIX_RANK_UNDEF)
        return copy_rank(copy, request->proc->rank, request->scope);
    if (copy.key != NULL)
        return copy_lowest_rank(copy, request->scope);
    if (fetch_names_realm(request))
        return true;
    return gate_copy_job_data(copy.gate, copy.segment) && copy_puts(copy, PMIX_RANK_UNDEF);
}

static bool copy_for_realms(struct copy copy, const struct fetch *request)
{
    enum realm implied = copy.key != NULL ? key_kind(copy.key) & KIND_REALM : REALM_JOB;
    if (implied == REALM_JOB && !fetch_names_realm(request))
        return true;
    if (!copy_row(copy, TABLE_SESSION, 0))
        return false;
    if (rank_is_valid(request->proc->rank) && FETCH_OF_RANK_SKIPS_REALMS)
        return true;
    if (!is_in_server(copy.gate) && !copy_table(copy, TABLE_APP))
        return false;
    if (implied != REALM_NODE && !fetch_has_directive(request, PMIX_NODE_INFO))
        return true;
    return copy_named_node(copy.gate, copy.segment, request->qualifiers, request->count,
                           copy.key != NULL ? own_hostname() : NULL);
}

bool gate_before_fetch(struct gate *gate, struct ds_segment segment, const struct fetch *request)
{
    if (request->key == NULL && request->proc->rank == PMIX_RANK_WILDCARD)
        return gate_copy_job_data(gate, segment);
    struct copy copy = start_copy(gate, segment, request->key);
    if (!copy_for_realms(copy, request) || !copy_for_ranks(copy, request))
        return false;
    if (request->key == NULL || !fetch_is_qualified(request))
        return true;
    return copy_for_ranks(start_copy(gate, segment, PMIX_QUALIFIED_VALUE), request);
}

/* hash merges an array into the node that has its id, or into the one that has its name. */
static bool copy_nodes_of_array(struct gate *gate, struct ds_segment segment,
                                const pmix_value_t *array)
{
    size_t count;
    const pmix_info_t *infos = infos_in(array, &count);
    for (size_t i = 0; i < count; i++)
        if (names_node(&infos[i]) && !copy_named_node(gate, segment, &infos[i], 1, NULL))
            return false;
    return true;
}

bool gate_before_store(struct gate *gate, struct ds_segment segment, pmix_rank_t rank,
                       const char *key, const pmix_value_t *value)
{
    struct unit unit = unit_of_value(rank, key, value);
    switch (unit.kind) {
    case UNIT_ANY:
        return gate_copy_job_data(gate, segment);
    case UNIT_RANK:
        return gate_copy_rank_data(gate, segment, unit.rank);
    case UNIT_NODE:
        return unit.is_array ? copy_nodes_of_array(gate, segment, value)
                             : copy_named_node(gate, segment, NULL, 0, own_hostname());
    default: /* hash has the job's values, its apps and its session from the start */
        return true;
    }
}
