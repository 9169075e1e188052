#include "dstore/generation.h"

#include <stdlib.h>
#include <sys/param.h>

#include "dstore/placement.h"

/* Interleaved, every huge page would land on the same node. */
static bool takes_huge_pages(int numa_node)
{
    return numa_node != DS_NODE_INTERLEAVED && numa_node != DS_NODE_PRIVATE;
}

static bool set_up(struct ds_generation *generation, const struct ds_generation_plan *plan,
                   struct ds_error *error)
{
    for (; generation->count < plan->count; generation->count++)
        if (!ds_replica_create(&generation->replicas[generation->count],
                               plan->numa_nodes[generation->count], error))
            return false;
    generation->used = sizeof(plan->header);
    generation->pages.ring_from = plan->ring_from;
    generation->pages.huge_wanted = takes_huge_pages(plan->numa_nodes[0]);
    if (!ds_generation_resize(generation, plan->header.capacity, error) ||
        !ds_pages_provide(&generation->pages, generation->replicas, generation->count,
                          generation->used, error))
        return false;
    ds_generation_write(generation, generation->replicas->base, &plan->header,
                        sizeof(plan->header));
    return true;
}

struct ds_generation *ds_generation_create(const struct ds_generation_plan *plan,
                                           struct ds_error *error)
{
    struct ds_generation *generation = calloc(1, sizeof(*generation));
    if (generation == NULL) {
        ds_set_error(error, DS_CAUSE_SYSTEM, "out of memory");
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
        if (!ds_replica_resize(&generation->replicas[i], capacity, error))
            return false;
    return true;
}

bool ds_generation_seal(struct ds_generation *generation, uint64_t capacity, struct ds_error *error)
{
    ds_pages_stop_ring(&generation->pages);
    generation->pages.huge_wanted = false; /* making one would hold up the readers */
    /* Shrinking gives back the pages that the ring has prepared in vain. */
    uint64_t needed = roundup(generation->used, ds_huge_page_size());
    if ((generation->pages.ready > needed && !ds_generation_resize(generation, needed, error)) ||
        !ds_generation_resize(generation, capacity, error))
        return false;
    ds_generation_write(generation, &ds_generation_header(generation)->capacity, &capacity,
                        sizeof(capacity));
    for (unsigned i = 0; i < generation->count; i++)
        if (!ds_replica_seal(&generation->replicas[i], error))
            return false;
    generation->sealed = true;
    return true;
}

bool ds_generation_copy(const struct ds_generation *generation, int numa_node,
                        struct ds_replica *copy, struct ds_error *error)
{
    struct ds_pages pages = {.huge_wanted = takes_huge_pages(numa_node)};
    if (!ds_replica_create(copy, numa_node, error))
        return false;
    /* Its first size keeps it from getting more pages than the others have. */
    if (ds_replica_resize(copy, generation->pages.ready, error) &&
        ds_pages_provide(&pages, copy, 1, generation->pages.ready, error) &&
        ds_replica_resize(copy, generation->replicas->size, error) &&
        ds_replica_seal(copy, error)) {
        memcpy(copy->base, generation->replicas->base, generation->used);
        return true;
    }
    ds_replica_destroy(copy);
    return false;
}

void ds_generation_destroy(struct ds_generation *generation)
{
    if (generation == NULL)
        return;
    ds_pages_stop_ring(&generation->pages);
    for (unsigned i = 0; i < generation->count; i++)
        ds_replica_destroy(&generation->replicas[i]);
    free(generation->outdated);
    free(generation);
}
