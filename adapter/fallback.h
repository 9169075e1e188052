/* Why a rank uses hash and not the segment, and what cures that. This needs no libpmix. */
#ifndef ADAPTER_FALLBACK_H
#define ADAPTER_FALLBACK_H

#include "dstore/error.h"

/* These go on from enum ds_cause. Ranks send the numbers, so add new ones at the end. */
enum {
    FALLBACK_NO_PLUGIN = DS_CAUSES,
    FALLBACK_PRIVATE_ARRAY,
    FALLBACK_NO_BUILD,
    FALLBACK_UNTRUSTED,
    FALLBACK_CAUSES
};

struct fallback_cause {
    const char *name; /* in the job log, so it never changes */
    const char *cure;
};

/* What a server has seen of ranks with FALLBACK_NO_PLUGIN. These too are in the job log. */
#define REASON_NO_LOADER "no_loader"
#define REASON_DECLINED "declined" /* the loader is there */
#define REASON_SWITCHED_OFF "switched_off"
#define REASON_CONTAINER "container"
#define REASON_STATIC "static"

extern const struct fallback_cause fallback_causes[FALLBACK_CAUSES];

#endif
