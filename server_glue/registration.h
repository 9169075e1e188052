/* Registers a job straight into a new segment. It derives from the two maps what hash would, and
 * gives hash only the data of the job, the session, the apps, this node and its ranks. The rest
 * reaches hash when it is needed there: see adapter/gate.h. */
#ifndef SERVER_GLUE_REGISTRATION_H
#define SERVER_GLUE_REGISTRATION_H

#include "server_glue/job.h"

/* Returns PMIX_ERR_TAKE_NEXT_OPTION if hash has to take the whole registration. That is so for a
 * tiny job without readers, for unusual input, and after a failure. hash has then got nothing. */
pmix_status_t register_into_segment(struct job *job, pmix_info_t info[], size_t count);

#endif
