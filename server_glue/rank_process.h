/* What /proc shows of a local rank. A rank connects over TCP, and older releases do not send their
 * process id, so it is sought among the server's descendants, by its variables. */
#ifndef SERVER_GLUE_RANK_PROCESS_H
#define SERVER_GLUE_RANK_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

struct rank_process {
    char *libpmix; /* allocated, or NULL if it has no shared one */
    bool has_loader, has_other_root;
    bool excludes_shmstore; /* by its variable PMIX_MCA_gds */
};

/* Returns false if the rank is no descendant, or if the server may not look at it. */
bool find_rank_process(const char *nspace, uint32_t rank, struct rank_process *process);

#endif
