/* Publishes the qualified values of a rank, as adapter/qualified.h lays them out. hash has them
 * first, and keeps them. The table is TABLE_LOCAL or TABLE_REMOTE. */
#ifndef SERVER_GLUE_QUALIFIED_H
#define SERVER_GLUE_QUALIFIED_H

#include "server_glue/job.h"

/* For libpmix's array with a value and its qualifiers. */
void publish_qualified(struct job *job, enum table table, pmix_rank_t rank,
                       const pmix_value_t *array);

/* After hash has deleted a key, which may have had qualified values. */
void withdraw_qualified(struct job *job, enum table table, pmix_rank_t rank, const char *key);

void publish_all_qualified(struct job *job, enum table table, pmix_rank_t rank);
void remove_all_qualified(struct job *job, enum table table, pmix_rank_t rank);

#endif
