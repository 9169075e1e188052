/* The settings of the plugin in a server. */
#ifndef SERVER_GLUE_OPTIONS_H
#define SERVER_GLUE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "dstore/placement.h"
#include "joblog/writer.h"

struct server_options {
    enum ds_numa numa;
    uint64_t replica_budget;
    uint64_t max_size;
    uint64_t ring_from;
    const struct job_log *log;
    bool shares_topology;
    bool audits;         /* see audit.h */
    bool expects_plugin; /* the user named shmstore, so a rank without it is worth a line */
};

#endif
