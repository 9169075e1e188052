/* Answers what libpmix itself fetches about this rank's namespace. */
#ifndef CLIENT_GLUE_FETCH_H
#define CLIENT_GLUE_FETCH_H

#include "adapter/hash.h"
#include "dstore/lookup.h"

/* The segment is live, and the caller has hash to itself. */
pmix_status_t fetch_with(struct ds_segment segment, const struct fetch *request);

#endif
