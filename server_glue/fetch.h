/* A fetch in the server. The usual ones about other nodes' ranks are answered from the segment, and
 * leave no copy in hash. The rest go through the gate to hash, so that their meaning stays its own.
 */
#ifndef SERVER_GLUE_FETCH_H
#define SERVER_GLUE_FETCH_H

#include "server_glue/job.h"

pmix_status_t fetch_in_server(struct job *job, const struct fetch *request);

#endif
