/* Sorts what hash sends every client into the tables of the job, session, apps and nodes. */
#ifndef SERVER_GLUE_REALMS_H
#define SERVER_GLUE_REALMS_H

#include "server_glue/job.h"

void publish_realms(struct job *job, pmix_list_t *pairs);

/* Gives false, and does nothing, for an array that only hash can make sense of. */
bool publish_node(struct job *job, const pmix_info_t *infos, size_t count);

#endif
