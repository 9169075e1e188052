/* Decides which descriptors the segments may hold, by one rule: what the launcher will need for the
 * ranks that have yet to connect comes first. A segment holds none until it has a reader. The few
 * that live only for a moment fit into DS_DESCRIPTOR_RESERVE. */
#ifndef SERVER_GLUE_DESCRIPTORS_H
#define SERVER_GLUE_DESCRIPTORS_H

#include "server_glue/job.h"

/* For a job that the host has just registered with ranks on this node. Gives up segments where that
 * helps the launch. If there is room beyond it, or smaller jobs can make some, the job claims the
 * descriptors of its first replica. */
void make_way_for_ranks(struct job *job);

/* Whether the job's segment may take the descriptors for readers on one more NUMA node. */
bool grant_descriptors(struct job *job);

#endif
