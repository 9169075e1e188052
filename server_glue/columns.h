/* Gathers each rank's job data at registration, and publishes it as columns: see adapter/column.h.
 */
#ifndef SERVER_GLUE_COLUMNS_H
#define SERVER_GLUE_COLUMNS_H

#include "server_glue/job.h"

struct columns;

/* Returns NULL for lack of memory. Later failures are the job's. */
struct columns *columns_create(struct job *job, uint32_t ranks);

/* A later value replaces an earlier one. `place` is where the key came among the rank's keys,
 * which tends to be the same for all ranks. A value that fits no column goes to the rank's row. */
void columns_put(struct columns *columns, pmix_rank_t rank, size_t place, const char *key,
                 const pmix_value_t *value);

void columns_publish(struct columns *columns);
void columns_free(struct columns *columns);

#endif
