/* Allocates pages before the writer touches them, so that a lack of memory is an error and not a
 * SIGBUS. With io_uring, the kernel prepares the next stretch while the writer fills this one. */
#ifndef DSTORE_PAGES_H
#define DSTORE_PAGES_H

#include "dstore/machine.h"
#include "dstore/replica.h"

struct io_uring;

struct ds_pages {
    uint64_t ready;        /* every replica has pages up to here */
    uint64_t ordered;      /* and will have up to here, once the ring is done */
    unsigned in_flight;    /* operations */
    struct io_uring *ring; /* or NULL */
    uint64_t ring_from;    /* the size at which the ring starts; 0 is never */
    bool huge_wanted;      /* until one is refused: looking for it may have taken the kernel long */
};

/* Makes `ready` at least `needed`, which is within the replicas' size. */
bool ds_pages_provide(struct ds_pages *pages, const struct ds_replica *replicas, unsigned count,
                      uint64_t needed, struct ds_error *error);

/* Waits for the ring. Call it before a mapping moves or goes. */
void ds_pages_settle(struct ds_pages *pages);

/* From here on, plain calls do the work. */
void ds_pages_stop_ring(struct ds_pages *pages);

#endif
