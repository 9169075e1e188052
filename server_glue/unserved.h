/* For the job log: the ranks that read no segment, in groups of one release of PMIx and one cause.
 * The first rank of a group stands for all, since looking at each would slow a launch down. */
#ifndef SERVER_GLUE_UNSERVED_H
#define SERVER_GLUE_UNSERVED_H

#include "server_glue/job.h"

/* Call this when ranks go without the segment, while their processes still run. */
void examine_unserved_ranks(struct job *job);

/* Fills in the groups' counts, once. */
void count_unserved_ranks(struct job *job);

#endif
