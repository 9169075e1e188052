/* Sorts a job's common data into the tables of the job, session, apps and nodes, as the hash of a
 * rank that connects would. */
#ifndef SERVER_GLUE_REALMS_H
#define SERVER_GLUE_REALMS_H

#include "server_glue/job.h"

void publish_realms(struct job *job, pmix_list_t *pairs);

/* Finds the app's row in TABLE_APP, or adds it. */
uint32_t app_row(struct job *job, uint32_t number);

#endif
