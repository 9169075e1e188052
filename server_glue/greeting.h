/* The job data that a rank gets when it connects. A rank that reads the segment needs next to none.
 *
 * Before PMIx 7 a peer does not show which store it chose. So a rank that takes the segment gets a
 * ticket, good for one short greeting, and any connection that does not name shmstore voids all
 * tickets. A void ticket costs time and memory, never an answer. */
#ifndef SERVER_GLUE_GREETING_H
#define SERVER_GLUE_GREETING_H

#include "server_glue/job.h"

/* For each rank that asks for the segment, whether or not it gets it. */
void issue_ticket(struct job *job, const pmix_rank_info_t *rank, bool granted);
void void_all_tickets(void);

/* A module's register_job_info. */
pmix_status_t greet(struct pmix_peer_t *peer, pmix_buffer_t *reply);

#endif
