/* What a server tells a rank through its environment. */
#ifndef SERVER_GLUE_ENVIRONMENT_H
#define SERVER_GLUE_ENVIRONMENT_H

#include "server_glue/job.h"

/* With a NULL address the rank is offered only libpmix's own stores. `job` may be NULL. Hosts call
 * this on several threads at once, and Slurm in a forked child. */
pmix_status_t prepare_environment(char ***environment, const char *address, const struct job *job);

#endif
