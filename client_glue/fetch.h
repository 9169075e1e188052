/* Answers what libpmix itself fetches about a namespace that has a segment. */
#ifndef CLIENT_GLUE_FETCH_H
#define CLIENT_GLUE_FETCH_H

#include "adapter/hash.h"
#include "client_glue/attachment.h"

/* The segment is live, and the caller holds hash's lock. */
pmix_status_t fetch_with_segment(struct attachment *job, struct ds_segment segment,
                                 const struct fetch *fetch);

#endif
