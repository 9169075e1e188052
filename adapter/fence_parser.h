/* Walks the data that a fence has collected, in place and without trusting it. It knows libpmix's
 * usual packing, in which integers take seven bits to the byte and no item carries its type.
 *
 * Like libpmix, it takes data that ends early for the end of that node's or rank's part. Unlike
 * libpmix, it goes on after an empty part, which PRRTE 3.0.8 puts before all others. */
#ifndef ADAPTER_FENCE_PARSER_H
#define ADAPTER_FENCE_PARSER_H

#include "adapter/libpmix.h"
#include "dstore/lookup.h"

struct wire {
    const uint8_t *next, *end;
};

enum fence_framing {
    FRAMING_NUMBERED_RANKS, /* before PMIx 6: ranks count on across jobs, and keys may be numbered
                             */
    FRAMING_NAMED_RANKS, /* ranks come with their namespace, and a node's part may be compressed */
};

/* A status other than PMIX_SUCCESS ends the walk. */
struct fence_visitor {
    enum fence_framing framing;
    bool collects; /* whether the nodes must say that they have collected data, if numbered */

    /* The values that follow are this rank's. `nspace` is NULL for a numbered rank. */
    pmix_status_t (*rank)(const char *nspace, pmix_rank_t rank, void *context);
    /* A byte object or a string, as the segment keeps it. */
    pmix_status_t (*value)(const char *key, struct ds_bytes bytes, void *context);
    /* Takes a value of any other type off the wire, or with a NULL key, a key and its value. */
    pmix_status_t (*packed_value)(const char *key, struct wire *wire, void *context);
    /* Returns bytes to free, or NULL. */
    uint8_t *(*inflate)(struct wire compressed, size_t *size);
};

/* Returns PMIX_ERR_TAKE_NEXT_OPTION if the nodes disagree on the kind of fence, or if there is no
 * part at all. What follows from that differs between releases. */
pmix_status_t parse_fence(struct wire data, const struct fence_visitor *visitor, void *context);

#endif
