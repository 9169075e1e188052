/* How PMIx's data is laid out in a segment's tables. */
#ifndef ADAPTER_SCHEMA_H
#define ADAPTER_SCHEMA_H

#include "adapter/libpmix.h"
#include "dstore/lookup.h"

/* Packed values are read by the release that wrote them, and by no other. */
#define SCHEMA_DIALECT ((uint32_t)LIBPMIX_RELEASE)

/* What setup_fork tells a rank: "SOCKET:TOKEN", the token in hex. */
#define SCHEMA_ADDRESS_VARIABLE "PMIX_SHMSTORE_ADDRESS"

enum table {
    TABLE_REMOTE,  /* by rank: what ranks on other nodes put for this one to see */
    TABLE_LOCAL,   /* by rank: what this node's ranks put for each other */
    TABLE_RANK,    /* by rank: job data */
    TABLE_JOB,     /* row 0 */
    TABLE_SESSION, /* row 0 */
    TABLE_APP,     /* by app number */
    TABLE_NODE,    /* in the order of registration */
    TABLE_INDEX,   /* our own bookkeeping, in the rows below */
};

enum {
    INDEX_NODE_ROWS,  /* a host's name, or node_id_name(), gives its row in TABLE_NODE */
    INDEX_SESSION,    /* PMIX_SESSION_ID */
    INDEX_FIRST_NODE, /* from here, PMIX_HOSTNAME and PMIX_NODEID for each row of TABLE_NODE */
};

/* A key's kind is the realm in which libpmix looks for it unless told otherwise, and flags. */
enum realm {
    REALM_JOB, /* or a rank's own data */
    REALM_SESSION,
    REALM_APP,
    REALM_NODE,
};

enum {
    KIND_REALM = 3,
    KIND_IDENTITY = 4,  /* names its node, app or session */
    KIND_CONTAINER = 8, /* hash takes the value apart and files what is in it */
    KIND_MADE_UP = 16,  /* PMIx_Get answers it without a store */
};

uint8_t key_kind(const char *key);

/* Under this key, a rank's row in TABLE_LOCAL or TABLE_REMOTE has an array of all its qualified
 * values. Only hash matches their qualifiers. */
static inline bool key_is_qualified_value(const char *key)
{
    return strcmp(key, PMIX_QUALIFIED_VALUE) == 0;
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
    return result != DS_CORRUPT;
}

/* Gives false if no row has the key. */
bool find_first_row(struct ds_segment segment, enum table table, const char *key, uint32_t *row);

bool find_number(struct ds_segment segment, enum table table, uint32_t row, const char *key,
                 uint32_t *number);

struct node_id_name {
    char text[sizeof("#4294967295")];
};

struct node_id_name node_id_name(uint32_t id);

/* By its name, or by its id if that is NULL. */
bool find_node(struct ds_segment segment, const char *hostname, uint32_t id, uint32_t *row);

#endif
