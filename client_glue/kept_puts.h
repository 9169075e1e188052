/* Without us, a rank's hash would hold the puts of every rank that it has had to ask its server
 * about, and an optional get would find them. So it gets those when the rank loses its segment.
 *
 * They may be outdated by then. In the rank's own job they therefore lie in hash's table of remote
 * values, and a get that may ask the server passes them over. Another job's server may have nothing
 * left to ask for. */
#ifndef CLIENT_GLUE_KEPT_PUTS_H
#define CLIENT_GLUE_KEPT_PUTS_H

#include "client_glue/attachment.h"

/* These two return false for lack of memory. The first comes before any direct get. */
bool follow_reads(struct attachment *job, uint32_t job_size);
bool keep_puts(struct attachment *job, struct ds_segment segment);

/* Before hash deletes a value of that process, under whichever scope. */
void delete_kept_put(const pmix_proc_t *proc, struct pair *pair);

/* As hash_fetch, for a rank that may have lost its segment. */
pmix_status_t fetch_with_kept_puts(const struct fetch *request);

#endif
