/* How PMIx's data is laid out in a segment's tables. */
#ifndef ADAPTER_SCHEMA_H
#define ADAPTER_SCHEMA_H

#include "adapter/objects.h"
#include "dstore/lookup.h"

enum table {
    TABLE_REMOTE,  /* by rank: what ranks on other nodes put for this one to see */
    TABLE_LOCAL,   /* by rank: what this node's ranks put for each other */
    TABLE_RANK,    /* by rank: job data that is in no column, or replaces a column's value */
    TABLE_JOB,     /* row 0 */
    TABLE_SESSION, /* row 0 */
    TABLE_APP,     /* see find_app */
    TABLE_NODE,    /* in the order of registration */
    TABLE_INDEX,   /* our own bookkeeping, in the rows below */
};

enum {
    INDEX_NODE_ROWS, /* a node's name, alias or id_name() gives its row in TABLE_NODE */
    INDEX_JOB,       /* PMIX_SESSION_ID, INDEX_RANK_COUNT and INDEX_NODE_REVISION */
    INDEX_COLUMNS,   /* a key gives the column of its values for all ranks: see column.h */
    INDEX_COUNTS,    /* for shmstore ls: the two below, and the ranks of each of fallback_causes */
    INDEX_APP_ROWS,  /* id_name() of an app's number gives its row, unless they are the same */
    INDEX_APP_NUMBERS, /* and the other way round */
    INDEX_WHOLE_NAMES, /* a node's name gives the longer one that hash would have cut it from */
    INDEX_FIRST_NODE,  /* from here, PMIX_HOSTNAME and PMIX_NODEID for each row of TABLE_NODE */
};

#define INDEX_RANK_COUNT "ranks"
#define INDEX_NODE_REVISION "node_revision" /* goes up after each change to the nodes */
#define COUNT_OF_LOCAL_RANKS "local_ranks"
#define COUNT_OF_ATTACHED "attached"
#define NO_ID UINT32_MAX /* of a node, app or session, as in libpmix */

/* A key's kind is its realm_of_key, and flags. */
enum {
    KIND_REALM = 3,
    KIND_IDENTITY = 4,  /* names its node, app or session */
    KIND_CONTAINER = 8, /* hash takes the value apart and files what is in it */
    KIND_MADE_UP = 16,  /* PMIx_Get answers it without a store */
};

uint8_t key_kind(const char *key);

/* The part of a job's data that hash changes when it takes a value. */
struct unit {
    enum {
        UNIT_JOB = REALM_JOB,
        UNIT_SESSION = REALM_SESSION,
        UNIT_APP = REALM_APP,
        UNIT_NODE = REALM_NODE,
        UNIT_RANK,
        UNIT_ANY,
    } kind;
    bool is_array; /* which names its rank, node, app or session */
    pmix_rank_t rank;
};

/* The value is NULL for a deletion. */
struct unit unit_of_value(pmix_rank_t rank, const char *key, const pmix_value_t *value);

/* libpmix passes a qualified value under this key, in an array with its qualifiers. */
static inline bool key_is_qualified_value(const char *key)
{
    return strcmp(key, PMIX_QUALIFIED_VALUE) == 0;
}

static inline bool names_node(const pmix_info_t *info)
{
    return HAS_KEY(info, PMIX_HOSTNAME) || HAS_KEY(info, PMIX_NODEID);
}

static inline bool key_is_reserved(const char *key)
{
    return key[0] == 'p' && key[1] == 'm' && key[2] == 'i' && key[3] == 'x';
}

/* A key that the segment does not know comes back as one that no table has. */
DS_INLINE bool resolve_key(struct ds_segment segment, struct ds_name name, struct ds_key_id *key)
{
    enum ds_result result = ds_find_key(segment, name, key);
    if (result == DS_ABSENT)
        *key = (struct ds_key_id){.hash = name.hash, .kind = key_kind(name.text)};
    else if (DS_UNLIKELY(!HASH_KNOWS_ALL_REALM_KEYS) && result == DS_FOUND &&
             key->kind != REALM_JOB)
        key->kind = key_kind(name.text); /* the segment has the server's */
    return result != DS_CORRUPT;
}

bool find_number(struct ds_segment segment, enum table table, uint32_t row, const char *key,
                 uint32_t *number);

/* Gives NO_ID if the job's session has no id. */
uint32_t session_id(struct ds_segment segment);

uint32_t node_revision(struct ds_segment segment);
uint32_t node_count(struct ds_segment segment);

struct id_name {
    char text[sizeof("#4294967295")];
};

struct id_name id_name(uint32_t id);

/* A table takes room for every row up to its last. So only an app with a lower number than this
 * lies in the row of its number, and the others follow in the order of their registration. */
#define APPS_IN_OWN_ROW 256

static inline bool find_app(struct ds_segment segment, uint32_t number, uint32_t *row)
{
    *row = number;
    return number < APPS_IN_OWN_ROW ||
           find_number(segment, TABLE_INDEX, INDEX_APP_ROWS, id_name(number).text, row);
}

/* Gives NO_ID for a row that no app has. */
uint32_t app_in_row(struct ds_segment segment, uint32_t row);

/* The resolver of names. It finds a node by its name or else by an alias, as hash does, or by its
 * id if the name is NULL. */
bool find_node(struct ds_segment segment, const char *hostname, uint32_t id, uint32_t *row);

/* For a node that the first PMIX_HOSTNAME or PMIX_NODEID among `infos` names. If none does, it
 * looks for `unnamed`, which may be NULL. */
bool find_named_node(struct ds_segment segment, const pmix_info_t infos[], size_t count,
                     const char *unnamed, uint32_t *row);

#endif
