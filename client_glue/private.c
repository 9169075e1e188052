#include "client_glue/private.h"

enum {
    FIRST_SIZE = 256
};

_Atomic(struct private_table *) private_values;

static void free_entry(struct ds_retired *retired)
{
    PMIX_VALUE_DESTRUCT(&((struct private_entry *)retired)->value);
    free(retired);
}

static void free_table(struct ds_retired *retired)
{
    free(retired);
}

static void free_table_and_entries(struct ds_retired *retired)
{
    struct private_table *table = (struct private_table *)retired;
    for (uint32_t i = 0; i <= table->mask; i++)
        if (table->slots[i] != NULL)
            free_entry(&table->slots[i]->retired);
    free(table);
}

static struct private_table *table_with_room(void)
{
    struct private_table *old = private_values;
    if (old != NULL && old->filled <= old->mask / 4)
        return old;
    size_t size = old != NULL ? 2 * ((size_t)old->mask + 1) : FIRST_SIZE;
    struct private_table *table = calloc(1, sizeof(*table) + size * sizeof(*table->slots));
    if (table == NULL)
        return NULL;
    table->mask = size - 1;
    for (uint32_t i = 0; old != NULL && i <= old->mask; i++) {
        struct private_entry *entry = old->slots[i], *none;
        if (entry != NULL) {
            *private_probe(table, entry->rank, ds_name_of(entry->key), &none) = entry;
            table->filled++;
        }
    }
    private_values = table;
    if (old != NULL)
        ds_epoch_retire(&old->retired, free_table);
    return table;
}

bool private_set(pmix_rank_t rank, const char *key, enum private_state state,
                 const pmix_value_t *value)
{
    struct ds_name name = ds_name_of(key);
    struct private_table *table = table_with_room();
    struct private_entry *entry = calloc(1, sizeof(*entry) + name.length + 1), *old;
    if (table == NULL || entry == NULL) {
        free(entry);
        return false;
    }
    entry->hash = name.hash;
    entry->length = name.length;
    entry->rank = rank;
    entry->state = state;
    memcpy(entry->key, key, name.length + 1);
    /* A topology is too dear to copy on the chance that someone asks for it. */
    if (state == PRIVATE_VALUE &&
        (value->type == PMIX_TOPO || PMIx_Value_xfer(&entry->value, value) != PMIX_SUCCESS)) {
        entry->value.type = PMIX_UNDEF;
        entry->state = PRIVATE_IN_HASH;
    }

    *private_probe(table, rank, name, &old) = entry;
    if (old != NULL)
        ds_epoch_retire(&old->retired, free_entry);
    else
        table->filled++;
    return true;
}

bool private_demote(pmix_rank_t rank, bool (*chosen)(const struct private_entry *, void *context),
                    void *context)
{
    if (private_values == NULL)
        return true;
    /* With room made first, replacing entries moves none. */
    struct private_table *table = table_with_room();
    for (uint32_t i = 0; table != NULL && i <= table->mask; i++) {
        const struct private_entry *entry = table->slots[i];
        if (entry != NULL && entry->rank == rank && entry->state == PRIVATE_VALUE &&
            chosen(entry, context) && !private_set(rank, entry->key, PRIVATE_FALLBACK, NULL))
            return false;
    }
    return table != NULL;
}

void private_clear(void)
{
    struct private_table *table = atomic_exchange(&private_values, NULL);
    if (table != NULL)
        ds_epoch_retire(&table->retired, free_table_and_entries);
}
