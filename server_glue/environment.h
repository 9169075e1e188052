/* What a server tells a rank through its environment. */
#ifndef SERVER_GLUE_ENVIRONMENT_H
#define SERVER_GLUE_ENVIRONMENT_H

#include "adapter/libpmix.h"

/* With a NULL address the rank is offered only libpmix's own stores. Hosts call this on several
 * threads at once, and Slurm in a forked child. */
pmix_status_t prepare_environment(char ***environment, const char *address);

#endif
