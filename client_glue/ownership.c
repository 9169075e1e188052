#include "client_glue/ownership.h"

enum {
    FIRST_SIZE = 256
};

static void free_entry(struct ds_retired *retired)
{
    destruct_value(&((struct owner_entry *)retired)->value);
    free(retired);
}

static void free_table(struct ds_retired *retired)
{
    free(retired);
}

static void free_table_and_entries(struct ds_retired *retired)
{
    struct owner_table *table = (struct owner_table *)retired;
    for (uint32_t i = 0; i <= table->mask; i++)
        if (table->slots[i] != NULL)
            free_entry(&table->slots[i]->retired);
    free(table);
}

static struct owner_table *table_with_room(struct ownership *ownership)
{
    struct owner_table *old = ownership->table;
    if (old != NULL && old->filled <= old->mask / 4)
        return old;
    size_t size = old != NULL ? 2 * ((size_t)old->mask + 1) : FIRST_SIZE;
    struct owner_table *table = calloc(1, sizeof(*table) + size * sizeof(*table->slots));
    if (table == NULL)
        return NULL;
    table->mask = size - 1;
    for (uint32_t i = 0; old != NULL && i <= old->mask; i++) {
        struct owner_entry *entry = old->slots[i], *none;
        if (entry != NULL) {
            *probe_owners(table, entry->rank, ds_name_of(entry->key), &none) = entry;
            table->filled++;
        }
    }
    ownership->table = table;
    if (old != NULL)
        ds_epoch_retire(&old->retired, free_table);
    return table;
}

static bool set_owner(struct ownership *ownership, pmix_rank_t rank, const char *key,
                      enum owner owner, const pmix_value_t *value, pmix_scope_t scope)
{
    struct ds_name name = ds_name_of(key);
    struct owner_table *table = table_with_room(ownership);
    struct owner_entry *entry = calloc(1, sizeof(*entry) + name.length + 1), *old;
    if (table == NULL || entry == NULL) {
        free(entry);
        return false;
    }
    entry->hash = name.hash;
    entry->length = name.length;
    entry->rank = rank;
    entry->owner = owner;
    entry->scope = scope;
    memcpy(entry->key, key, name.length + 1);
    /* A topology is too dear to copy on the chance that someone asks for it. */
    if (owner == OWNER_RANK &&
        (value->type == PMIX_TOPO || copy_value(&entry->value, value) != PMIX_SUCCESS)) {
        entry->value.type = PMIX_UNDEF;
        entry->owner = OWNER_HASH;
    }

    *probe_owners(table, rank, name, &old) = entry;
    if (old != NULL)
        ds_epoch_retire(&old->retired, free_entry);
    else
        table->filled++;
    return true;
}

bool take_from_segment(struct ownership *ownership, pmix_rank_t rank, const char *key,
                       const pmix_value_t *value, pmix_scope_t scope)
{
    return set_owner(ownership, rank, key, value != NULL ? OWNER_RANK : OWNER_HASH, value, scope);
}

bool return_to_segment(struct ownership *ownership, pmix_rank_t rank, const char *key)
{
    /* hash still has the former value, which stands for as long as the segment has none. */
    return other_owner(ownership, rank, ds_name_of(key)) == NULL ||
           (note_key(ownership, key) &&
            set_owner(ownership, rank, key, OWNER_SEGMENT, NULL, PMIX_SCOPE_UNDEF));
}

bool note_key(struct ownership *ownership, const char *key)
{
    ownership->has_noted_keys = true;
    return key_is_noted(ownership, ds_name_of(key)) ||
           set_owner(ownership, NOTED_KEYS, key, OWNER_HASH, NULL, PMIX_SCOPE_UNDEF);
}

void clear_ownership(struct ownership *ownership)
{
    ownership->has_noted_keys = false;
    struct owner_table *table = atomic_exchange(&ownership->table, NULL);
    if (table != NULL)
        ds_epoch_retire(&table->retired, free_table_and_entries);
}
