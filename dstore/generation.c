#include "dstore/generation.h"

#include <stdlib.h>
#include <sys/param.h>

#include "dstore/placement.h"

static bool set_up(struct ds_generation *generation, const struct ds_generation_plan *plan,
                   struct ds_error *error)
{
    for (; generation->count < plan->count; generation->count++)
        if (!ds_copy_create(&generation->copies[generation->count], plan->homes[generation->count],
                            error))
            return false;
    generation->used = sizeof(plan->header);
    generation->pages.ring_from = plan->ring_from;
    /* Interleaved, every huge page would land on the same node. */
    generation->pages.huge_wanted = plan->homes[0] != DS_HOME_INTERLEAVED;
    if (!ds_generation_resize(generation, plan->header.capacity, error) ||
        !ds_pages_provide(&generation->pages, generation->copies, generation->count,
                          generation->used, error))
        return false;
    ds_generation_write(generation, generation->copies->base, &plan->header, sizeof(plan->header));
    return true;
}

struct ds_generation *ds_generation_create(const struct ds_generation_plan *plan,
                                           struct ds_error *error)
{
    struct ds_generation *generation =
        calloc(1, sizeof(*generation) + plan->count * sizeof(struct ds_copy));
    if (generation == NULL) {
        ds_set_error(error, "out of memory");
    } else if (!set_up(generation, plan, error)) {
        ds_generation_destroy(generation);
        generation = NULL;
    }
    return generation;
}

bool ds_generation_resize(struct ds_generation *generation, uint64_t capacity,
                          struct ds_error *error)
{
    ds_pages_settle(&generation->pages);
    generation->pages.ready = MIN(generation->pages.ready, capacity);
    for (unsigned i = 0; i < generation->count; i++)
        if (!ds_copy_resize(&generation->copies[i], capacity, error))
            return false;
    return true;
}

bool ds_generation_seal(struct ds_generation *generation, uint64_t capacity, struct ds_error *error)
{
    ds_pages_stop_ring(&generation->pages);
    generation->pages.huge_wanted = false; /* making one would hold up the readers */
    if (!ds_generation_resize(generation, capacity, error))
        return false;
    ds_generation_write(generation, &ds_generation_header(generation)->capacity, &capacity,
                        sizeof(capacity));
    for (unsigned i = 0; i < generation->count; i++)
        if (!ds_copy_seal(&generation->copies[i], error))
            return false;
    generation->sealed = true;
    return true;
}

void ds_generation_destroy(struct ds_generation *generation)
{
    if (generation == NULL)
        return;
    ds_pages_stop_ring(&generation->pages);
    for (unsigned i = 0; i < generation->count; i++)
        ds_copy_destroy(&generation->copies[i]);
    free(generation);
}

ds_ref ds_generation_append(struct ds_generation *generation, uint64_t size)
{
    uint64_t start = generation->used, end = start + roundup(size, DS_UNIT);
    if (end > generation->pages.ready) {
        generation->wanted = end;
        return 0;
    }
    generation->used = end;
    return (ds_ref)(start / DS_UNIT);
}

void ds_generation_write(struct ds_generation *generation, const void *at, const void *bytes,
                         size_t size)
{
    ptrdiff_t offset = (const char *)at - generation->copies->base;
    for (unsigned i = 0; size > 0 && i < generation->count; i++)
        memcpy(generation->copies[i].base + offset, bytes, size);
}
