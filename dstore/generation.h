/* One generation of a segment as its writer holds it: identical copies, written in step. It is a
 * draft, which can be resized, until it is sealed. */
#ifndef DSTORE_GENERATION_H
#define DSTORE_GENERATION_H

#include "dstore/lookup.h"
#include "dstore/pages.h"

#define DS_RECENT_VALUES 512

struct ds_generation {
    uint64_t used;
    uint64_t dead;
    uint64_t wanted; /* the size that the last failed append needed */
    bool sealed;
    struct ds_pages pages;
    uint32_t newest_row[DS_TABLES];         /* the next row tends to be like it */
    ds_ref recent_values[DS_RECENT_VALUES]; /* small ones by hash, for rows to share */
    unsigned count;
    struct ds_copy copies[];
};

struct ds_generation_plan {
    struct ds_header header; /* with the draft's first capacity */
    const int *homes;
    unsigned count;
    uint64_t ring_from;
};

struct ds_generation *ds_generation_create(const struct ds_generation_plan *plan,
                                           struct ds_error *error);
bool ds_generation_resize(struct ds_generation *generation, uint64_t capacity,
                          struct ds_error *error);
bool ds_generation_seal(struct ds_generation *generation, uint64_t capacity,
                        struct ds_error *error);
void ds_generation_destroy(struct ds_generation *generation);

static inline struct ds_segment ds_generation_segment(const struct ds_generation *generation)
{
    return (struct ds_segment){(const struct ds_header *)generation->copies->base,
                               generation->copies->size};
}

/* The writes below take an address in the first copy and repeat themselves in the others. */

/* Gives a zeroed object, or 0 and sets `wanted` if no pages are ready for it. */
ds_ref ds_generation_append(struct ds_generation *generation, uint64_t size);

/* For bytes that no reader can reach yet. */
void ds_generation_write(struct ds_generation *generation, const void *at, const void *bytes,
                         size_t size);

/* A release store: a reader that sees it also sees all that was written before. */
#define DS_PUBLISH(generation, field, value)                                                       \
    do {                                                                                           \
        ptrdiff_t offset_ = (const char *)(field) - (generation)->copies->base;                    \
        for (unsigned copy_ = 0; copy_ < (generation)->count; copy_++)                             \
            atomic_store_explicit((__typeof__(field))((generation)->copies[copy_].base + offset_), \
                                  (value), memory_order_release);                                  \
    } while (0)

static inline struct ds_header *ds_generation_header(struct ds_generation *generation)
{
    return (struct ds_header *)generation->copies->base;
}

#endif
