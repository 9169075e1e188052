/* Copies values from the segment into this rank's hash, which holds next to nothing otherwise.
 * That lets hash answer the unusual fetches itself, and go on alone if it must. Private values are
 * never overwritten. */
#ifndef CLIENT_GLUE_BACKFILL_H
#define CLIENT_GLUE_BACKFILL_H

#include "adapter/hash.h"
#include "dstore/lookup.h"

/* All that the fetch may look at. */
pmix_status_t backfill_for(struct ds_segment segment, const struct fetch *request);

/* All that hash gets at start-up when there is no segment. */
pmix_status_t backfill_job_data(struct ds_segment segment);

/* For a new hash. */
void backfill_reset(void);

#endif
