/* The segments of other jobs that a rank has to do with, after a spawn, a connect or a group.
 *
 * A rank asks for one at the first get about that job for which its hash has the job's data. It
 * lets go when it disconnects or the job ends. hash is then given the puts of the ranks that were
 * read, which it would have kept without us, and which the server may no longer have. */
#ifndef CLIENT_GLUE_OTHER_JOBS_H
#define CLIENT_GLUE_OTHER_JOBS_H

#include "client_glue/attachment.h"

/* For a thread that is in an epoch or holds hash's lock. Returns NULL if there is none. */
struct attachment *find_other_job(const char *nspace);

/* Asks for the segment, unless that has been done or it is too early. The thread is in no epoch. */
void attach_other_job(const char *nspace);

/* The rest need hash's lock, and a thread that is in no epoch. */

/* Adds one if need be, so that the process's own values can be followed before there is a segment.
 * Returns NULL for lack of memory. */
struct attachment *add_other_job(const char *nspace);

/* With NULL, forgets all. */
void forget_other_job(const char *nspace);

/* `candidate` may have been freed. */
bool is_other_job(const struct attachment *candidate);

/* For a job whose server has closed its mailbox. */
void end_other_job(struct attachment *job);

#endif
