/* Sends a whole job back to hash, when its segment fails or is in the way. */
#ifndef SERVER_GLUE_FALLBACK_H
#define SERVER_GLUE_FALLBACK_H

#include "server_glue/job.h"

/* Afterwards readers find all that was put, or else no longer trust the segment. Then hash has been
 * given what only the segment held, and the job's line has been printed. */
void flush_or_fall_back(struct job *job);

void give_up_segment(struct job *job, uint32_t cause, const char *text);

#endif
