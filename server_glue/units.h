/* Publishes the one unit that hash has just changed, at a cost that does not grow with the job. A
 * change to a session is left to sessions.h, since other jobs share it. */
#ifndef SERVER_GLUE_UNITS_H
#define SERVER_GLUE_UNITS_H

#include "server_glue/job.h"

/* For every value that hash is given as job data, of whichever job. */
void note_nodes_in_apps(const char *key, const pmix_value_t *value);

/* After hash's store. A NULL value has been deleted. */
void publish_stored_value(struct job *job, pmix_rank_t rank, const char *key,
                          const pmix_value_t *value);

/* After hash's cache_job_info. */
void publish_registered_value(struct job *job, const pmix_info_t *info);

#endif
