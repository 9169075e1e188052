/* Sends a whole job back to hash, when its segment fails or is in the way. */
#ifndef SERVER_GLUE_FALLBACK_H
#define SERVER_GLUE_FALLBACK_H

#include "server_glue/job.h"

/* Gives hash what only the segment holds, tells the readers to trust it no longer, and prints the
 * job's line. The first cause stands. */
void give_up_segment(struct job *job, const struct ds_error *cause);
void give_up_for_status(struct job *job, const char *doing, pmix_status_t status);

/* Afterwards readers find all that was put, or else the segment has been given up. */
void flush_segment(struct job *job);

#endif
