/* What this process has in hash that the segment lacks or that hides the segment's value: its own
 * puts and internal stores, and some replies from the server. hash cannot be read from other
 * threads, so this table mirrors it.
 *
 * One thread writes at a time. An entry is complete before a slot points to it and never changes;
 * a slot is never emptied. Readers come between ds_epoch_enter and ds_epoch_leave. */
#ifndef CLIENT_GLUE_PRIVATE_H
#define CLIENT_GLUE_PRIVATE_H

#include "adapter/libpmix.h"
#include "dstore/epoch.h"

enum private_state {
    PRIVATE_VALUE,    /* the entry holds the answer */
    PRIVATE_IN_HASH,  /* hash has the answer, or the process has deleted the key */
    PRIVATE_FALLBACK, /* the segment goes first, but where it has nothing hash may */
};

struct private_entry {
    struct ds_retired retired;
    uint32_t hash;
    uint32_t length;
    pmix_rank_t rank;
    enum private_state state;
    pmix_value_t value;
    char key[];
};

struct private_table {
    struct ds_retired retired;
    uint32_t mask;
    uint32_t filled; /* at most a quarter, so that most probes end at once */
    _Atomic(struct private_entry *) slots[];
};

extern _Atomic(struct private_table *) private_values __attribute__((visibility("hidden")));

/* The key's slot, or the empty one where it would go. *entry is what the slot held. */
DS_INLINE _Atomic(struct private_entry *) *private_probe(struct private_table *table,
                                                         pmix_rank_t rank, struct ds_name name,
                                                         struct private_entry **entry)
{
    for (uint32_t i = name.hash + rank * UINT32_C(2654435761);; i++) {
        _Atomic(struct private_entry *) *slot = &table->slots[i & table->mask];
        *entry = atomic_load(slot);
        if (*entry == NULL || ((*entry)->rank == rank && (*entry)->hash == name.hash &&
                               (*entry)->length == name.length &&
                               ds_same_text((*entry)->key, name.text, name.length)))
            return slot;
    }
}

DS_INLINE const struct private_entry *private_find(pmix_rank_t rank, struct ds_name name)
{
    struct private_table *table = atomic_load(&private_values);
    struct private_entry *entry = NULL;
    if (table != NULL)
        private_probe(table, rank, name, &entry);
    return entry;
}

static inline bool private_hides(pmix_rank_t rank, struct ds_name name)
{
    const struct private_entry *entry = private_find(rank, name);
    return entry != NULL && entry->state != PRIVATE_FALLBACK;
}

/* Copies the value, which only PRIVATE_VALUE needs. Gives false for lack of memory. */
bool private_set(pmix_rank_t rank, const char *key, enum private_state state,
                 const pmix_value_t *value);

/* Turns those of a rank's values that `chosen` picks into PRIVATE_FALLBACK. */
bool private_demote(pmix_rank_t rank, bool (*chosen)(const struct private_entry *, void *context),
                    void *context);
void private_clear(void);

#endif
