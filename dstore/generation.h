/* One generation of a segment as its writer holds it: identical replicas, written in step. It is a
 * draft, which can be resized, until it is sealed. */
#ifndef DSTORE_GENERATION_H
#define DSTORE_GENERATION_H

#include <sys/param.h>

#include "dstore/lookup.h"
#include "dstore/pages.h"

#define DS_RECENT_VALUES 512

/* An append prefetches this many cache lines, which start this many bytes further on. */
#define DS_LINES_AHEAD 3
#define DS_BYTES_AHEAD 2048

struct ds_generation {
    uint64_t used;
    uint64_t dead;
    uint64_t wanted; /* the size that the last failed append needed */
    bool sealed;
    uint8_t *outdated; /* see ds_outdate: a bit for each unit of a sealed generation, or NULL */
    struct ds_pages pages;
    uint32_t newest_row[DS_TABLES];         /* the next row tends to be like it */
    ds_ref recent_values[DS_RECENT_VALUES]; /* small ones by hash, for rows to share */
    unsigned count;
    struct ds_replica replicas[DS_MAX_REPLICAS];
};

struct ds_generation_plan {
    struct ds_header header; /* with the draft's first capacity */
    const int *numa_nodes;
    unsigned count;
    uint64_t ring_from;
};

struct ds_generation *ds_generation_create(const struct ds_generation_plan *plan,
                                           struct ds_error *error);
bool ds_generation_resize(struct ds_generation *generation, uint64_t capacity,
                          struct ds_error *error);
bool ds_generation_seal(struct ds_generation *generation, uint64_t capacity,
                        struct ds_error *error);

/* Makes one more replica of a sealed generation. It is the caller's. */
bool ds_generation_copy(const struct ds_generation *generation, int numa_node,
                        struct ds_replica *copy, struct ds_error *error);
void ds_generation_destroy(struct ds_generation *generation);

static inline struct ds_segment ds_generation_segment(const struct ds_generation *generation)
{
    return (struct ds_segment){(const struct ds_header *)generation->replicas->base,
                               generation->replicas->size};
}

/* The writes below take an address in the first replica and repeat themselves in the others. */

/* Gives a zeroed object, or 0 and sets `wanted` if no pages are ready for it. */
DS_INLINE ds_ref ds_generation_append(struct ds_generation *generation, uint64_t size)
{
    uint64_t start = generation->used, end = start + roundup(size, DS_UNIT);
    if (DS_UNLIKELY(end > generation->pages.ready)) {
        generation->wanted = end;
        return 0;
    }
    generation->used = end;
    /* Another CPU may have cleared the page, so that each of its lines would be a cache miss. */
    const char *ahead = generation->replicas->base + end + DS_BYTES_AHEAD;
    for (ptrdiff_t line = 0; line < DS_LINES_AHEAD; line++)
        __builtin_prefetch(ahead + line * DS_CACHE_LINE, 1);
    return (ds_ref)(start / DS_UNIT);
}

/* For bytes that no reader can reach yet. */
DS_INLINE void ds_generation_write(struct ds_generation *generation, const void *at,
                                   const void *bytes, size_t size)
{
    ptrdiff_t offset = (const char *)at - generation->replicas->base;
    for (unsigned i = 0; size > 0 && i < generation->count; i++)
        memcpy(generation->replicas[i].base + offset, bytes, size);
}

/* A release store: a reader that sees it also sees all that was written before. */
#define DS_PUBLISH(generation, field, value)                                                       \
    do {                                                                                           \
        ptrdiff_t offset_ = (const char *)(field) - (generation)->replicas->base;                  \
        for (unsigned replica_ = 0; replica_ < (generation)->count; replica_++)                    \
            atomic_store_explicit(                                                                 \
                (__typeof__(field))((generation)->replicas[replica_].base + offset_), (value),     \
                memory_order_release);                                                             \
    } while (0)

static inline struct ds_header *ds_generation_header(struct ds_generation *generation)
{
    return (struct ds_header *)generation->replicas->base;
}

#endif
