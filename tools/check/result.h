/* What `shmstore check` finds out. Its texts live as long as the process. */
#ifndef TOOLS_CHECK_RESULT_H
#define TOOLS_CHECK_RESULT_H

#include "common/locate.h"
#include "tools/check/findings.h"

enum launcher {
    LAUNCHER_NONE,
    LAUNCHER_SLURM,
    LAUNCHER_OTHER,
};

struct check_result {
    enum launcher launcher;
    const char *libpmix;
    struct location location;
    const char *build; /* for this libpmix, or NULL */
    bool plugin_loads; /* the loader and the sides that the job needs */
    bool was_enabled;  /* for this libpmix, so that jobs are expected to be served */
    int numa_nodes;
    bool may_place_pages;
    const char *io_uring;

    bool job_ran;
    bool server_offers;
    bool attached;
    bool like_previous_rank;
    unsigned long direct_gets, other_gets;

    struct findings problems;
    struct findings notes; /* these do not fail the check */
};

#endif
