/* The shared layout of a segment. docs/format.md explains it and its memory ordering. */
#ifndef DSTORE_FORMAT_H
#define DSTORE_FORMAT_H

#include <assert.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define DS_MAGIC UINT64_C(0x65726f74736d6873) /* "shmstore" */
#define DS_FORMAT 3
#define DS_TABLES 8
#define DS_MAX_KEY_LENGTH UINT16_MAX
#define DS_MAX_ROWS (UINT32_C(1) << 28)

/* An offset from the segment's start, in units. Zero is no object. */
typedef uint32_t ds_ref;
#define DS_UNIT 8
#define DS_MAX_SIZE (((uint64_t)UINT32_MAX + 1) * DS_UNIT)

enum ds_state {
    DS_LIVE = 1,
    DS_SUPERSEDED, /* the mailbox holds a newer generation */
    DS_ABANDONED,  /* the writer has taken values that no generation has */
};

struct ds_header {
    uint64_t magic;
    uint32_t format;
    uint32_t encoding; /* names the encoding of the values */
    uint64_t token;    /* proves to a client that its own server wrote this */
    _Atomic uint32_t state;
    _Atomic ds_ref dictionary;
    _Atomic ds_ref directories[DS_TABLES];
    /* No get reads this second cache line. */
    uint64_t capacity;
    uint64_t generation;
    _Atomic uint64_t used;
    _Atomic uint64_t dead;
};

/* Maps a table's row numbers to rows. */
struct ds_directory {
    uint32_t size;
    uint32_t unused;
    _Atomic ds_ref rows[];
};

/* A hash table with linear probing. A slot is a name and a ref, stored as one word, or zero.
 * In the dictionary these are a key's hash and its ds_key; in a row, a ds_key's ref and its
 * ds_value, which is zero once removed. */
struct ds_map {
    uint32_t size;   /* a power of two */
    uint32_t filled; /* for the writer only */
    _Atomic uint64_t slots[];
};

struct ds_key {
    uint32_t hash;
    uint16_t length;
    uint8_t kind;           /* the caller's own classification */
    _Atomic uint8_t tables; /* a bit for each table that has ever held the key */
    char text[];            /* ends with a NUL */
};

struct ds_value {
    uint32_t size;
    uint32_t tag; /* the caller's own type code */
    unsigned char bytes[];
};

static inline uint64_t ds_slot(uint32_t name, ds_ref ref)
{
    return (uint64_t)name << 32 | ref;
}

static inline uint32_t ds_slot_name(uint64_t slot)
{
    return (uint32_t)(slot >> 32);
}

static inline ds_ref ds_slot_ref(uint64_t slot)
{
    return (ds_ref)slot;
}

static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "slots are shared between processes");
static_assert(offsetof(struct ds_header, format) == 8, "every format starts alike");
static_assert(offsetof(struct ds_header, state) == 24, "layout");
static_assert(offsetof(struct ds_header, directories) == 32, "layout");
static_assert(offsetof(struct ds_header, capacity) == 64, "layout");
static_assert(sizeof(struct ds_header) == 96, "layout");
static_assert(offsetof(struct ds_directory, rows) == DS_UNIT, "layout");
static_assert(offsetof(struct ds_map, slots) == DS_UNIT, "layout");
static_assert(offsetof(struct ds_key, text) == DS_UNIT, "layout");
static_assert(offsetof(struct ds_value, bytes) == DS_UNIT, "layout");

#endif
