#include "dstore/insert.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    FIRST_DICTIONARY_SIZE = 256,
    FIRST_ROW_SIZE = 4,
    MAX_GUESSED_KEYS = 3000, /* a wrong guess must not use up a generation's headroom */
    CACHE_LINE_SLOTS = DS_CACHE_LINE / sizeof(uint64_t),
    MAX_SHARED_VALUE = 64,
};

static void *object_at(const struct ds_generation *generation, ds_ref ref)
{
    return generation->replicas->base + (uint64_t)ref * DS_UNIT;
}

/* Appends one unit of fixed fields and a tail, whose bytes beyond `filled` are zero. */
DS_INLINE ds_ref append(struct ds_generation *generation, const void *fields, uint64_t tail_size,
                        const void *tail, size_t filled)
{
    ds_ref ref = ds_generation_append(generation, DS_UNIT + tail_size);
    if (ref != 0) {
        ds_generation_write(generation, object_at(generation, ref), fields, DS_UNIT);
        ds_generation_write(generation, object_at(generation, ref + 1), tail, filled);
    }
    return ref;
}

/* The slot of that name, else the first free one. Name 0 matches no row's slot. */
DS_INLINE _Atomic uint64_t *probe(struct ds_map *map, uint32_t hash, uint32_t name)
{
    for (uint32_t i = 0; i < map->size; i++) {
        _Atomic uint64_t *slot = &map->slots[(hash + i) & (map->size - 1)];
        if (*slot == 0 || (name != 0 && ds_slot_name(*slot) == name))
            return slot;
    }
    return NULL;
}

DS_INLINE void add_slot(struct ds_generation *generation, struct ds_map *map, uint32_t hash,
                        uint64_t slot)
{
    uint32_t filled = map->filled + 1;
    ds_generation_write(generation, &map->filled, &filled, sizeof(filled));
    _Atomic uint64_t *free_slot = probe(map, hash, 0);
    DS_PUBLISH(generation, free_slot, slot);
}

/* Replaces the map at *link, if there is one, by one of `size` slots. */
static bool grow_map(struct ds_generation *generation, _Atomic ds_ref *link, uint32_t size)
{
    ds_ref ref =
        append(generation, &(struct ds_map){.size = size}, size * sizeof(uint64_t), NULL, 0);
    if (ref == 0)
        return false;
    if (*link != 0) {
        bool is_dictionary = link == &ds_generation_header(generation)->dictionary;
        const struct ds_map *old = object_at(generation, *link);
        for (uint32_t i = 0; i < old->size; i++) {
            uint64_t slot = old->slots[i];
            if (ds_slot_ref(slot) == 0)
                continue;
            uint32_t name = ds_slot_name(slot);
            uint32_t hash =
                is_dictionary ? name : ((const struct ds_key *)object_at(generation, name))->hash;
            add_slot(generation, object_at(generation, ref), hash, slot);
        }
        generation->dead += DS_UNIT + old->size * sizeof(uint64_t);
    }
    DS_PUBLISH(generation, link, ref);
    return true;
}

static struct ds_key *intern_key(struct ds_generation *generation, const struct ds_entry *entry,
                                 struct ds_key_id *id)
{
    if (ds_find_key(ds_generation_segment(generation), entry->key, id) == DS_FOUND)
        return object_at(generation, id->ref);

    /* At most half full, so that an unknown key is soon refused. */
    _Atomic ds_ref *link = &ds_generation_header(generation)->dictionary;
    const struct ds_map *map = *link != 0 ? object_at(generation, *link) : NULL;
    if ((map == NULL || map->filled >= map->size / 2) &&
        !grow_map(generation, link, map != NULL ? map->size * 2 : FIRST_DICTIONARY_SIZE))
        return NULL;

    struct ds_key key = {entry->key.hash, (uint16_t)entry->key.length, entry->kind, 0};
    ds_ref ref = append(generation, &key, entry->key.length + 1, entry->key.text, key.length);
    if (ref == 0)
        return NULL;
    add_slot(generation, object_at(generation, *link), key.hash, ds_slot(key.hash, ref));
    *id = (struct ds_key_id){.ref = ref, .hash = key.hash};
    return object_at(generation, ref);
}

bool ds_insert_rows(struct ds_generation *generation, unsigned table, uint32_t rows)
{
    _Atomic ds_ref *link = &ds_generation_header(generation)->directories[table];
    const struct ds_directory *old = object_at(generation, *link);
    uint32_t old_rows = *link != 0 ? old->size : 0;
    if (rows <= old_rows)
        return true;

    struct ds_directory directory = {.size = MAX(rows, MIN(old_rows * 2, DS_MAX_ROWS))};
    ds_ref ref = append(generation, &directory, directory.size * sizeof(ds_ref), old->rows,
                        old_rows * sizeof(ds_ref));
    if (ref == 0)
        return false;
    generation->dead += old_rows * sizeof(ds_ref);
    DS_PUBLISH(generation, link, ref);
    return true;
}

/* A row that fits a cache line may fill up, since probing all of it is cheap. */
static uint32_t most_keys_in(uint32_t slots)
{
    return slots <= CACHE_LINE_SLOTS ? slots : slots / 4 * 3;
}

static struct ds_directory *directory_of(struct ds_generation *generation, unsigned table)
{
    return object_at(generation, ds_generation_header(generation)->directories[table]);
}

bool ds_insert_row(struct ds_generation *generation, unsigned table, uint32_t row, uint32_t keys)
{
    uint32_t size = FIRST_ROW_SIZE;
    while (most_keys_in(size) < keys)
        size *= 2;
    if (!grow_map(generation, &directory_of(generation, table)->rows[row], size))
        return false;
    generation->newest_row[table] = row;
    return true;
}

/* A new row gets room for as many keys as the one before has, so a wrong guess is not repeated. */
static bool ensure_row(struct ds_generation *generation, unsigned table, uint32_t row)
{
    if (!ds_insert_rows(generation, table, row + 1))
        return false;
    const struct ds_directory *directory = directory_of(generation, table);
    if (directory->rows[row] != 0)
        return true;
    ds_ref newest = directory->rows[generation->newest_row[table]];
    const struct ds_map *map = object_at(generation, newest);
    return ds_insert_row(generation, table, row,
                         newest != 0 ? MIN(map->filled, MAX_GUESSED_KEYS) : 0);
}

/* The entry's row, with the key in it or room for it. */
static struct ds_map *row_with_room(struct ds_generation *generation, const struct ds_entry *entry,
                                    struct ds_key_id key)
{
    _Atomic ds_ref *link = &directory_of(generation, entry->table)->rows[entry->row];
    struct ds_map *row = object_at(generation, *link);
    const _Atomic uint64_t *slot = probe(row, key.hash, key.ref);
    if (row->filled < most_keys_in(row->size) || (slot != NULL && *slot != 0))
        return row;
    bool grown = ds_insert_row(generation, entry->table, entry->row, row->filled + 1);
    return grown ? object_at(generation, *link) : NULL;
}

DS_INLINE bool value_equals(const struct ds_generation *generation, ds_ref ref,
                            struct ds_bytes bytes)
{
    const struct ds_value *value = object_at(generation, ref);
    return ref != 0 && value->size == bytes.size && value->tag == bytes.tag &&
           (bytes.size == 0 || memcmp(value->bytes, bytes.data, bytes.size) == 0);
}

/* Host names, node ids and local ranks repeat from row to row, so small values are shared. */
static ds_ref store_value(struct ds_generation *generation, struct ds_bytes bytes)
{
    ds_ref unshared = 0, *recent = &unshared;
    if (bytes.size <= MAX_SHARED_VALUE) {
        uint64_t hash = XXH3_64bits(bytes.data, bytes.size) + bytes.tag;
        recent = &generation->recent_values[hash % DS_RECENT_VALUES];
    }
    if (!value_equals(generation, *recent, bytes))
        *recent = append(generation, &(struct ds_value){bytes.size, bytes.tag}, bytes.size,
                         bytes.data, bytes.size);
    return *recent;
}

static void replace_value(struct ds_generation *generation, _Atomic uint64_t *slot, ds_ref value)
{
    ds_ref old = ds_slot_ref(*slot);
    if (old != 0) {
        /* An overestimate if other rows share the old value. */
        uint64_t size = ((const struct ds_value *)object_at(generation, old))->size;
        generation->dead =
            MIN(generation->dead + DS_UNIT + roundup(size, DS_UNIT), generation->used);
    }
    uint64_t replacement = ds_slot(ds_slot_name(*slot), value);
    DS_PUBLISH(generation, slot, replacement);
}

bool ds_insert(struct ds_generation *generation, const struct ds_entry *entry)
{
    if (!ensure_row(generation, entry->table, entry->row))
        return false;
    struct ds_key_id id;
    struct ds_key *key = intern_key(generation, entry, &id);
    struct ds_map *row = key != NULL ? row_with_room(generation, entry, id) : NULL;
    if (row == NULL)
        return false;
    _Atomic uint64_t *slot = probe(row, id.hash, id.ref);
    if (value_equals(generation, ds_slot_ref(*slot), entry->value)) {
        if (generation->outdated != NULL)
            clrbit(generation->outdated, ds_slot_ref(*slot));
        return true;
    }
    ds_ref value = store_value(generation, entry->value);
    if (value == 0)
        return false;

    uint8_t tables = id.tables | 1U << entry->table;
    if (tables != id.tables)
        DS_PUBLISH(generation, &key->tables, tables);
    if (*slot == 0)
        add_slot(generation, row, id.hash, ds_slot(id.ref, value));
    else
        replace_value(generation, slot, value);
    return true;
}

void ds_erase(struct ds_generation *generation, unsigned table, uint32_t row, struct ds_name key)
{
    struct ds_segment segment = ds_generation_segment(generation);
    struct ds_key_id id;
    ds_ref map;
    uint32_t size;
    if (ds_find_key(segment, key, &id) != DS_FOUND ||
        ds_find_row(segment, table, row, &map, &size) != DS_FOUND)
        return;
    _Atomic uint64_t *slot = probe(object_at(generation, map), id.hash, id.ref);
    if (slot != NULL && *slot != 0)
        replace_value(generation, slot, 0);
}

static ds_ref ref_of_value(const struct ds_generation *generation, struct ds_bytes value)
{
    return (ds_ref)(((const char *)value.data - generation->replicas->base) / DS_UNIT - 1);
}

void ds_outdate(struct ds_generation *generation, unsigned table, uint32_t row, struct ds_name key)
{
    struct ds_segment segment = ds_generation_segment(generation);
    struct ds_key_id id;
    struct ds_bytes value;
    /* Other rows may share a small value. */
    if (!generation->sealed || ds_find_key(segment, key, &id) != DS_FOUND ||
        ds_find_value(segment, table, row, id, &value) != DS_FOUND ||
        value.size <= MAX_SHARED_VALUE)
        return;
    if (generation->outdated == NULL)
        generation->outdated = calloc(howmany(segment.size / DS_UNIT, NBBY), 1);
    if (generation->outdated != NULL)
        setbit(generation->outdated, ref_of_value(generation, value));
}

bool ds_is_outdated(const struct ds_generation *generation, struct ds_bytes value)
{
    return generation->outdated != NULL &&
           isset(generation->outdated, ref_of_value(generation, value));
}

void ds_forget_outdated(struct ds_generation *generation)
{
    free(generation->outdated);
    generation->outdated = NULL;
}
