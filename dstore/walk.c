#include "dstore/walk.h"

#include <stdlib.h>

enum {
    SMALL_ROW = 32
};

uint32_t ds_row_limit(struct ds_segment segment, unsigned table)
{
    const struct ds_directory *directory;
    uint32_t rows;
    return ds_find_directory(segment, table, &directory, &rows) == DS_FOUND ? rows : 0;
}

static bool read_entry(struct ds_segment segment, uint64_t slot, struct ds_entry *entry)
{
    ds_ref ref = ds_slot_name(slot);
    if (!ds_fits(segment, ref, 0))
        return false;
    const struct ds_key *key = ds_address(segment, ref);
    size_t length = key->length;
    if (!ds_fits(segment, ref, length + 1) || key->text[length] != '\0')
        return false;
    entry->key = (struct ds_name){key->text, length, key->hash};
    entry->kind = key->kind;
    return ds_value_at(segment, ds_slot_ref(slot), &entry->value) == DS_FOUND;
}

static int compare_slots(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

bool ds_walk_row(struct ds_segment segment, unsigned table, uint32_t row, ds_visit_fn visit,
                 void *context)
{
    ds_ref map;
    uint32_t size;
    enum ds_result result = ds_find_row(segment, table, row, &map, &size);
    if (result != DS_FOUND)
        return result == DS_ABSENT;

    uint64_t small[SMALL_ROW];
    uint64_t *slots = size <= SMALL_ROW ? small : malloc(size * sizeof(*slots));
    if (slots == NULL)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < size; i++) {
        slots[count] = ds_slot_at(segment, map, i);
        count += ds_slot_ref(slots[count]) != 0;
    }
    /* Keys are appended, so their refs give the order. */
    qsort(slots, count, sizeof(*slots), compare_slots);

    struct ds_entry entry = {.table = table, .row = row};
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = read_entry(segment, slots[i], &entry) && visit(&entry, context);
    if (slots != small)
        free(slots);
    return ok;
}
