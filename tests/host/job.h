/* A job as a host sees it: where its ranks are, and how to register and start them. */
#ifndef TESTS_HOST_JOB_H
#define TESTS_HOST_JOB_H

#include <pmix_server.h>
#include <sys/types.h>

#include "tests/host/layout.h"

enum job_style {
    JOB_ARRAYS,    /* session, node and app arrays */
    JOB_LONE_KEYS, /* lone keys, maps and rank data, without the uid */
    JOB_MAPS_ONLY, /* lone keys and maps: libpmix derives the rank data */
    JOB_ORTE,      /* These three are in launchers.h. */
    JOB_PRRTE,
    JOB_SLURM,
};

/* Ways in which a registration departs from the regular one. They can be combined. */
enum job_quirk {
    JOB_SPARSE = 1,      /* Some ranks have keys that others lack, and some have no data at all. */
    JOB_COLLIDING = 2,   /* The host gives other values than libpmix derives from the maps. */
    JOB_ALIASES = 4,     /* Nodes have aliases, and the node map uses one. */
    JOB_ODD_IDS = 8,     /* Node ids are not the positions in the node map. */
    JOB_REVERSED = 16,   /* Ranks come first and in descending order, and realms after the maps. */
    JOB_MINIMAL = 32,    /* Nodes lack PMIX_NODE_SIZE, and apps PMIX_APP_SIZE and PMIX_WDIR. */
    JOB_LARGE_APPS = 64, /* The apps' numbers are JOB_LARGE_APP_STEP apart. */
    JOB_RENAMED = 128,   /* The server of node1 runs on a host called host1. */
    JOB_DOMAINS = 256,   /* All names have a domain: node1 is node1.rack1. */
    JOB_IN_ARRAY = 512,  /* The job's keys and maps come in a PMIX_JOB_INFO_ARRAY. */
    JOB_NO_MAPS = 1024,  /* There are no maps, so the host itself lists and counts the nodes. */
};

enum {
    JOB_SESSION_ID = 7,
    JOB_LARGE_APP_STEP = 200000000,
};

/* The apps split the ranks evenly, in order. */
struct job {
    pmix_nspace_t nspace;
    uint32_t size;
    uint32_t ranks_per_node;
    uint32_t first_node; /* The nodes before it have a server, but no ranks. */
    uint32_t apps;
    enum job_style style;
    enum layout layout;
    unsigned quirks;
    struct {
        bool has_happened;
        pmix_rank_t rank;
        uint32_t node;
    } move; /* of one rank, to another node */
    uid_t uid;
    gid_t gid;
    pmix_proc_t parent; /* who spawned it; an empty namespace if nobody did */
    uint32_t universe;  /* the session's size, which its jobs must agree on; 0 is twice the job's */
};

static inline uint32_t job_node_of(const struct job *job, pmix_rank_t rank)
{
    return job->move.has_happened && job->move.rank == rank
               ? job->move.node
               : job->first_node +
                     layout_node_of(job->layout, job->size, job->ranks_per_node, rank);
}

static inline uint32_t job_node_count(const struct job *job)
{
    return (job->size - 1) / job->ranks_per_node + 1;
}

static inline uint32_t job_end_node(const struct job *job)
{
    return job->first_node + job_node_count(job);
}

static inline uint32_t job_app_of(const struct job *job, pmix_rank_t rank)
{
    return rank * job->apps / job->size;
}

static inline uint32_t job_universe(const struct job *job)
{
    return job->universe ?: 2 * job->size;
}

struct node_name {
    char text[32];
};

/* What the job's data calls the node, and what its server does. */
struct node_name job_node_name(const struct job *job, uint32_t node);
struct node_name job_server_name(const struct job *job, uint32_t node);

/* For the app after the last, the job's size. */
pmix_rank_t job_app_leader(const struct job *job, uint32_t app);

/* The node's lowest rank from `rank` on, or else the job's size. */
pmix_rank_t job_next_rank_on(const struct job *job, uint32_t node, pmix_rank_t rank);
uint32_t job_ranks_on(const struct job *job, uint32_t node);

#define FOR_EACH_RANK_ON(rank, job, node)                                                          \
    for (pmix_rank_t rank = job_next_rank_on(job, node, 0); (rank) < (job)->size;                  \
         (rank) = job_next_rank_on(job, node, (rank) + 1))

/* What `node` registers. Release it with PMIx_Data_array_destruct. */
pmix_data_array_t job_info(const struct job *job, uint32_t node);

/* Registers the namespace and the node's ranks with this process's server. */
void job_register(const struct job *job, uint32_t node);
void job_register_rank(const struct job *job, pmix_rank_t rank);
void job_deregister(const struct job *job);

/* Starts argv, searched in PATH, as that rank and as the job's user. The caller reaps it. */
pid_t job_start_rank(const struct job *job, pmix_rank_t rank, char *const argv[]);

/* Starts argv as the job's user, but not as a rank. */
pid_t job_start_process(const struct job *job, char *const argv[], char *const environment[]);

/* 0 for a clean exit. Otherwise says on stderr how `who` ended, and returns a shell's status. */
int exit_code_of(int wait_status, const char *who);

#endif
