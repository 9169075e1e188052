/* Copies values from the segment into this rank's hash, which holds next to nothing otherwise.
 * That lets hash answer the unusual fetches itself, and go on alone if it must. Values that the
 * segment does not own are left alone. Both functions return false for lack of memory. */
#ifndef CLIENT_GLUE_COPY_TO_HASH_H
#define CLIENT_GLUE_COPY_TO_HASH_H

#include "adapter/hash.h"
#include "client_glue/attachment.h"

/* Copies all that the fetch may look at. */
bool copy_for_fetch(struct attachment *job, struct ds_segment segment, const struct fetch *request);

/* Copies all that hash would have been sent without a segment. Other ranks' puts are left out,
 * since they may be outdated, but for those that a get is about to read. Of another
 * job, hash has the job data already, and gets the puts of the ranks that have been read. */
bool copy_for_fallback(struct attachment *job, struct ds_segment segment);

#endif
