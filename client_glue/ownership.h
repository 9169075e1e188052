/* Who owns a value in a rank: the segment, the rank itself or its hash. This is the whole rule.
 *
 * 1. The segment owns every value, unless a point below says otherwise.
 * 2. What the process stores, with PMIx_Put or PMIx_Store_internal, becomes the rank's. The table
 *    here keeps a copy, because hash cannot be read from the application's threads.
 * 3. What the process stores and the table cannot copy becomes hash's, as does what it deletes or
 *    qualifies for its own rank. Before PMIx 4.2, so do the lone values of a node, an app and the
 *    session, which hash keeps among the job's.
 * 4. What the server sends changes no owner, except that a refresh returns another rank's values to
 *    the segment. If hash takes such a value and the segment lacks it, the key is noted. A miss in
 *    the segment is final only for a key that has not been noted. For another job than the
 *    rank's own, hash takes all that the server sends, and every key counts as noted.
 * 5. If the table cannot follow what hash holds, the rank falls back, and hash owns everything.
 *
 * Writers hold hash's lock. An entry is complete before a slot points to it and never changes, and
 * a slot is never emptied. Readers come between ds_epoch_enter and ds_epoch_leave. */
#ifndef CLIENT_GLUE_OWNERSHIP_H
#define CLIENT_GLUE_OWNERSHIP_H

#include "adapter/objects.h"
#include "dstore/epoch.h"

#define NOTED_KEYS PMIX_RANK_INVALID /* the rank under which keys are noted */

enum owner {
    OWNER_SEGMENT,
    OWNER_RANK,
    OWNER_HASH,
};

struct owner_entry {
    struct ds_retired retired;
    uint32_t hash;
    uint32_t length;
    pmix_rank_t rank;
    enum owner owner;
    pmix_value_t value; /* for OWNER_RANK */
    pmix_scope_t scope; /* that it was stored with */
    char key[];
};

struct owner_table {
    struct ds_retired retired;
    uint32_t mask;
    uint32_t filled; /* at most a quarter, so that most probes end at once */
    _Atomic(struct owner_entry *) slots[];
};

struct ownership {
    _Atomic(struct owner_table *) table;
    atomic_bool has_noted_keys;
    bool all_keys_noted;
};

/* Returns the key's slot, or the empty one where it would go. *entry is what the slot held. */
DS_INLINE _Atomic(struct owner_entry *) *probe_owners(struct owner_table *table, pmix_rank_t rank,
                                                      struct ds_name name,
                                                      struct owner_entry **entry)
{
    for (uint32_t i = name.hash + rank * UINT32_C(2654435761);; i++) {
        _Atomic(struct owner_entry *) *slot = &table->slots[i & table->mask];
        *entry = atomic_load(slot);
        if (*entry == NULL || ((*entry)->rank == rank && (*entry)->hash == name.hash &&
                               (*entry)->length == name.length &&
                               ds_same_text((*entry)->key, name.text, name.length)))
            return slot;
    }
}

/* Returns NULL if the segment owns the value. */
DS_INLINE const struct owner_entry *other_owner(const struct ownership *ownership, pmix_rank_t rank,
                                                struct ds_name name)
{
    struct owner_table *table = atomic_load(&ownership->table);
    struct owner_entry *entry = NULL;
    if (table != NULL)
        probe_owners(table, rank, name, &entry);
    return entry != NULL && entry->owner != OWNER_SEGMENT ? entry : NULL;
}

DS_INLINE bool key_is_noted(const struct ownership *ownership, struct ds_name name)
{
    return ownership->has_noted_keys &&
           (ownership->all_keys_noted || other_owner(ownership, NOTED_KEYS, name) != NULL);
}

/* These three return false for lack of memory, and point 5 then applies. A NULL value is one that
 * was deleted, or that only hash can interpret. */
bool take_from_segment(struct ownership *ownership, pmix_rank_t rank, const char *key,
                       const pmix_value_t *value, pmix_scope_t scope);
bool return_to_segment(struct ownership *ownership, pmix_rank_t rank, const char *key);
bool note_key(struct ownership *ownership, const char *key);

void clear_ownership(struct ownership *ownership);

#endif
