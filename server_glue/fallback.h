/* Sends a whole job back to hash, when its segment fails or the host needs the descriptors. */
#ifndef SERVER_GLUE_FALLBACK_H
#define SERVER_GLUE_FALLBACK_H

#include "server_glue/job.h"

/* Afterwards readers find all that was put, or else no longer trust the segment. Then hash has been
 * given what only the segment held, and the job's line has been printed. */
void flush_or_fall_back(struct job *job);

/* Gives up other jobs' segments until the host can start that many ranks, and none for a job
 * without ranks. Returns false if there are no descriptors to spare for another segment. */
bool make_way_for_ranks(size_t count);

#endif
