/* Walks the data that a fence has collected, in place and without trusting it. It knows libpmix's
 * usual packing, in which integers take seven bits to the byte and no item carries its type.
 *
 * Whatever is not exactly what a server of this release writes counts as damage. What that means is
 * for libpmix's decoder to say, so damage ends the walk. That decoder stops at an empty part, which
 * PRRTE 3.0.8 puts before all others. The walk goes on there, and from then on damage ends only the
 * node's part that it is in. */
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

/* A function that returns false has the node's part count as damaged. */
struct fence_visitor {
    enum fence_framing framing;
    bool collects;  /* whether the nodes must say that they have collected data, if numbered */
    unsigned kinds; /* how many kinds of part the release defines, if named */

    /* The values that follow are this rank's. `nspace` is NULL for a numbered rank. */
    bool (*rank)(const char *nspace, pmix_rank_t rank, void *context);
    /* A byte object or a string, as the segment keeps it. */
    void (*value)(const char *key, struct ds_bytes bytes, void *context);
    /* Takes a value of any other type off the wire, or with a NULL key, a key and its value. */
    bool (*packed_value)(const char *key, struct wire *wire, void *context);
    /* Returns bytes to free, or NULL. */
    uint8_t *(*inflate)(struct wire compressed, size_t *size);
};

struct fence_summary {
    bool damaged;         /* which includes having no part at all */
    bool outruns_libpmix; /* data follows an empty part */
    size_t ranks;         /* in the parts that are whole */
};

struct fence_summary parse_fence(struct wire data, const struct fence_visitor *visitor,
                                 void *context);

#endif
