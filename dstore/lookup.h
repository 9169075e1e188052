/* Finds a value in a mapped segment: no lock, no write, and every offset checked against the
 * mapping's size. It is all inline because a whole lookup costs as much as a few calls. */
#ifndef DSTORE_LOOKUP_H
#define DSTORE_LOOKUP_H

#include <stdbool.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "dstore/format.h"
#include "dstore/machine.h"

#define DS_INLINE static inline __attribute__((always_inline))
#define DS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define DS_SMALL_ROW 4

/* Enough for a row of four values of 128 bytes, which is about what a rank puts. */
#define DS_PREFETCHED_BYTES (10 * DS_CACHE_LINE)

struct ds_segment {
    const struct ds_header *header;
    uint64_t size; /* of the mapping: at least a header */
};

enum ds_result {
    DS_FOUND,
    DS_ABSENT,
    DS_CORRUPT,
};

/* A key as the caller spells it. */
struct ds_name {
    const char *text;
    size_t length;
    uint32_t hash;
};

/* A key as one generation knows it. */
struct ds_key_id {
    ds_ref ref;
    uint32_t hash;
    uint8_t kind;
    uint8_t tables;
};

struct ds_bytes {
    const void *data;
    uint32_t size;
    uint32_t tag;
};

DS_INLINE struct ds_name ds_name_of(const char *text)
{
    size_t length = strlen(text);
    return (struct ds_name){text, length, (uint32_t)XXH3_64bits(text, length)};
}

/* As memcmp() == 0. Keys are short, and a call would cost its callers their registers. */
DS_INLINE bool ds_same_text(const char *left, const char *right, size_t length)
{
    enum {
        WORD = sizeof(uint64_t)
    };
    if (length < WORD) {
        while (length > 0 && left[length - 1] == right[length - 1])
            length--;
        return length == 0;
    }
    for (size_t at = 0; at < length - WORD; at += WORD)
        if (memcmp(left + at, right + at, WORD) != 0)
            return false;
    return memcmp(left + length - WORD, right + length - WORD, WORD) == 0;
}

DS_INLINE enum ds_state ds_segment_state(struct ds_segment segment)
{
    return atomic_load_explicit(&segment.header->state, memory_order_acquire);
}

DS_INLINE const void *ds_address(struct ds_segment segment, ds_ref ref)
{
    return (const char *)segment.header + (uint64_t)ref * DS_UNIT;
}

/* Every object is one unit of fixed fields and then `tail` bytes. */
DS_INLINE bool ds_fits(struct ds_segment segment, ds_ref ref, uint64_t tail)
{
    return ((uint64_t)ref + 1) * DS_UNIT + tail <= segment.size;
}

/* Opens an object that starts with the count of its elements. */
DS_INLINE enum ds_result ds_count_at(struct ds_segment segment, ds_ref ref, size_t element_size,
                                     uint32_t *count)
{
    if (ref == 0)
        return DS_ABSENT;
    if (DS_UNLIKELY(!ds_fits(segment, ref, 0)))
        return DS_CORRUPT;
    *count = *(const uint32_t *)ds_address(segment, ref);
    return DS_UNLIKELY(!ds_fits(segment, ref, (uint64_t)*count * element_size)) ? DS_CORRUPT
                                                                                : DS_FOUND;
}

DS_INLINE uint64_t ds_slot_at(struct ds_segment segment, ds_ref map_ref, uint32_t index)
{
    const struct ds_map *map = ds_address(segment, map_ref);
    return atomic_load_explicit(&map->slots[index], memory_order_acquire);
}

DS_INLINE enum ds_result ds_value_at(struct ds_segment segment, ds_ref ref, struct ds_bytes *bytes)
{
    enum ds_result result = ds_count_at(segment, ref, 1, &bytes->size);
    if (result == DS_FOUND) {
        const struct ds_value *value = ds_address(segment, ref);
        bytes->data = value->bytes;
        bytes->tag = value->tag;
    }
    return result;
}

/* Gives DS_ABSENT if the key at `ref` has another name. */
DS_INLINE enum ds_result ds_match_key(struct ds_segment segment, ds_ref ref, struct ds_name name,
                                      struct ds_key_id *id)
{
    if (DS_UNLIKELY(!ds_fits(segment, ref, 0)))
        return DS_CORRUPT;
    const struct ds_key *key = ds_address(segment, ref);
    if (key->length != name.length)
        return DS_ABSENT;
    if (DS_UNLIKELY(!ds_fits(segment, ref, name.length)))
        return DS_CORRUPT;
    if (!ds_same_text(key->text, name.text, name.length))
        return DS_ABSENT;
    /* Relaxed: the bits are a filter, and whoever needs a value has synchronized. */
    uint8_t tables = atomic_load_explicit(&key->tables, memory_order_relaxed);
    *id = (struct ds_key_id){ref, name.hash, key->kind, tables};
    return DS_FOUND;
}

DS_INLINE enum ds_result ds_find_key(struct ds_segment segment, struct ds_name name,
                                     struct ds_key_id *id)
{
    ds_ref dictionary = atomic_load_explicit(&segment.header->dictionary, memory_order_acquire);
    uint32_t size;
    enum ds_result result = ds_count_at(segment, dictionary, sizeof(uint64_t), &size);
    if (result != DS_FOUND)
        return result;

    for (uint32_t probe = 0; probe < size; probe++) {
        uint64_t slot = ds_slot_at(segment, dictionary, (name.hash + probe) & (size - 1));
        if (slot == 0)
            break;
        if (ds_slot_name(slot) != name.hash)
            continue;
        if ((result = ds_match_key(segment, ds_slot_ref(slot), name, id)) != DS_ABSENT)
            return result;
    }
    return DS_ABSENT;
}

DS_INLINE enum ds_result ds_find_directory(struct ds_segment segment, unsigned table,
                                           const struct ds_directory **directory, uint32_t *rows)
{
    ds_ref ref = atomic_load_explicit(&segment.header->directories[table], memory_order_acquire);
    *directory = ds_address(segment, ref);
    return ds_count_at(segment, ref, sizeof(ds_ref), rows);
}

DS_INLINE ds_ref ds_map_of_row(const struct ds_directory *directory, uint32_t rows, uint32_t row)
{
    if (DS_UNLIKELY(row >= rows))
        return 0;
    return atomic_load_explicit(&directory->rows[row], memory_order_acquire);
}

DS_INLINE enum ds_result ds_find_row(struct ds_segment segment, unsigned table, uint32_t row,
                                     ds_ref *map, uint32_t *slots)
{
    const struct ds_directory *directory;
    uint32_t rows;
    enum ds_result result = ds_find_directory(segment, table, &directory, &rows);
    if (result != DS_FOUND)
        return result;
    *map = ds_map_of_row(directory, rows, row);
    return ds_count_at(segment, *map, sizeof(uint64_t), slots);
}

/* The ref of a row's map, which is not checked, or zero if the table has no such row. */
DS_INLINE ds_ref ds_peek_row(struct ds_segment segment, unsigned table, uint32_t row)
{
    const struct ds_directory *directory;
    uint32_t rows;
    return ds_find_directory(segment, table, &directory, &rows) == DS_FOUND
               ? ds_map_of_row(directory, rows, row)
               : 0;
}

/* Starts to load a row and the values behind it, so that a lookup waits for memory once and not
 * twice. Call it before hashing the key. Any ref will do, since a prefetch cannot fault. */
DS_INLINE void ds_prefetch_row(struct ds_segment segment, ds_ref map)
{
    const char *start = ds_address(segment, map);
    __asm__("" : "+r"(start)); /* or else gcc works out each offset in a register of its own */
#pragma GCC unroll 16
    for (int offset = 0; offset < DS_PREFETCHED_BYTES; offset += DS_CACHE_LINE)
        __builtin_prefetch(start + offset);
}

/* The ref of a key's value in a row's map, or zero. */
DS_INLINE ds_ref ds_probe_row(struct ds_segment segment, ds_ref map, uint32_t size,
                              struct ds_key_id key)
{
    /* No branch on what has only just arrived from memory: it would often be guessed wrong. */
    if (size == DS_SMALL_ROW) {
        uint64_t found = 0;
#pragma GCC unroll 4
        for (uint32_t i = 0; i < DS_SMALL_ROW; i++) {
            uint64_t slot = ds_slot_at(segment, map, i);
            found |= slot & -(uint64_t)(ds_slot_name(slot) == key.ref);
        }
        return ds_slot_ref(found);
    }
    for (uint32_t probe = 0; probe < size; probe++) {
        uint64_t slot = ds_slot_at(segment, map, (key.hash + probe) & (size - 1));
        if (ds_slot_name(slot) == key.ref)
            return ds_slot_ref(slot);
        if (slot == 0)
            break;
    }
    return 0;
}

DS_INLINE enum ds_result ds_find_value(struct ds_segment segment, unsigned table, uint32_t row,
                                       struct ds_key_id key, struct ds_bytes *bytes)
{
    if ((key.tables & 1U << table) == 0)
        return DS_ABSENT;
    ds_ref map;
    uint32_t size;
    enum ds_result result = ds_find_row(segment, table, row, &map, &size);
    if (result != DS_FOUND)
        return result;
    return ds_value_at(segment, ds_probe_row(segment, map, size, key), bytes);
}

/* Both steps at once, for callers that ask for a key only once. */
enum ds_result ds_lookup(struct ds_segment segment, unsigned table, uint32_t row, const char *key,
                         struct ds_bytes *bytes);

#endif
