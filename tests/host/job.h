/* A job as a host sees it: where its ranks are, and how to register and start them. */
#ifndef TESTS_HOST_JOB_H
#define TESTS_HOST_JOB_H

#include <pmix_server.h>
#include <sys/types.h>

enum job_style {
    JOB_ARRAYS,    /* session, node and app arrays, as PRRTE registers a job */
    JOB_LONE_KEYS, /* lone keys, maps and rank data, without the uid, as Slurm and ORTE do */
    JOB_MAPS_ONLY, /* lone keys and maps: libpmix derives the rank data */
};

enum {
    JOB_SESSION_ID = 7
};

/* Ranks fill node 0, then node 1, and so on; the apps split them evenly, in order. */
struct job {
    pmix_nspace_t nspace;
    uint32_t size;
    uint32_t ranks_per_node;
    uint32_t apps;
    enum job_style style;
    uid_t uid;
    gid_t gid;
    pmix_proc_t parent; /* who spawned it; an empty namespace if nobody did */
    uint32_t universe;  /* the session's size, which its jobs must agree on; 0 is twice the job's */
};

static inline uint32_t job_node_of(const struct job *job, pmix_rank_t rank)
{
    return rank / job->ranks_per_node;
}

static inline uint32_t job_node_count(const struct job *job)
{
    return job_node_of(job, job->size - 1) + 1;
}

/* A node's ranks end where the next node's begin. */
static inline pmix_rank_t job_first_rank_on(const struct job *job, uint32_t node)
{
    return node < job_node_count(job) ? node * job->ranks_per_node : job->size;
}

static inline uint32_t job_ranks_on(const struct job *job, uint32_t node)
{
    return job_first_rank_on(job, node + 1) - job_first_rank_on(job, node);
}

/* What `node` registers. Release it with PMIx_Data_array_destruct. */
pmix_data_array_t job_info(const struct job *job, uint32_t node);

/* Registers the namespace and the node's ranks with this process's server. */
void job_register(const struct job *job, uint32_t node);
void job_deregister(const struct job *job);

/* Starts argv, searched in PATH, as that rank and as the job's user. The caller reaps it. */
pid_t job_start_rank(const struct job *job, pmix_rank_t rank, char *const argv[]);

/* Starts argv as the job's user, but not as a rank. */
pid_t job_start_process(const struct job *job, char *const argv[], char *const environment[]);

/* 0 for a clean exit. Otherwise says on stderr how `who` ended, and returns a shell's status. */
int exit_code_of(int wait_status, const char *who);

#endif
