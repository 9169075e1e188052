/* A namespace that the ranks of this node read, and its segment. All of it is under hash's lock. */
#ifndef SERVER_GLUE_JOB_H
#define SERVER_GLUE_JOB_H

#include "adapter/builtin_stores.h"
#include "adapter/gate.h"
#include "adapter/server_hash.h"
#include "dstore/clock.h"
#include "dstore/writer.h"
#include "joblog/record.h"
#include "server_glue/options.h"

/* A job only goes down this list, unless a registration has to start anew in hash. */
enum job_state {
    JOB_IN_HASH,   /* it has no segment yet */
    JOB_DEFERRED,  /* the segment has the ranks' data; the rest waits in hash for a first reader */
    JOB_PUBLISHED, /* every change to hash is published */
    JOB_GIVEN_UP,  /* for good: see fallback.h */
};

struct job {
    struct job *next;
    pmix_namespace_t *nspace;
    struct ds_writer *writer; /* in the states that have a segment */
    struct gate gate;
    enum job_state state;
    struct ds_error failure; /* why it was given up */
    bool is_in_audit;        /* a put is then compared with the segment: see audit.h */

    uint32_t node_rows, further_app_rows;
    bool has_nameless_node;
    /* The maps may call this node otherwise than the server does. hash then has two nodes for it,
     * and whatever the server's has is published in the row of the maps' name too. */
    bool has_second_name;
    uint32_t row_of_second_name;
    bool session_is_overridden; /* ranks may take some key from elsewhere than its own array */
    bool needs_whole_reply;     /* it has job data that no segment can hold */
    pmix_list_t short_reply;    /* the job data that a rank's own hash needs beside the segment */
    bool short_reply_outdated;
    bool has_derived_values; /* a direct registration has given hash some, from the maps */
    bool has_puts, has_stored_fence;

    size_t local_size;       /* libpmix lowers its own count for each rank that ends unfinalized */
    size_t started_ranks;    /* that the host has prepared an environment for */
    bool claims_descriptors; /* see descriptors.h */
    builtin_set builtin_stores; /* that some of its ranks use */
    struct rank_record *ranks;  /* see connection.h */
    size_t rank_count;
    bool fallback_reported;

    /* For the job log. */
    bool is_registered_directly;
    const char *registration_obstacle;                   /* if it is not, and this is known */
    struct unserved_ranks unserved[MAX_UNSERVED_GROUPS]; /* see unserved.h */
    uid_t uid;
    unsigned replicas;      /* the most that there have been */
    uint64_t segment_bytes; /* the most that one replica has held */
    uint64_t registration_ns, fence_ns;

    uint64_t fence_start; /* when this fence's first value for the job came, or zero */
    uint8_t *local_ranks; /* a bit for each rank, while a fence's data is stored */
};

extern struct job *jobs;
extern struct server_options server_options;
extern uint64_t server_token;

/* Returns NULL if there is none. */
struct job *job_named(const char *nspace);

/* Returns NULL unless the namespace has a segment. */
struct job *job_with_segment(const char *nspace);

/* Finds or adds a job, without a segment. Returns NULL for lack of memory. */
struct job *job_for(pmix_namespace_t *nspace);
void job_free(struct job *job);

/* Completes "through hash, because of", or is NULL for a direct registration. `job` may be NULL. */
const char *obstacle_of_registration(const struct job *job);

pmix_rank_info_t *local_rank(pmix_namespace_t *nspace, pmix_rank_t rank);

int numa_node_of_cpu(int cpu);

/* Gives a job that is in hash an empty segment. */
void job_create_segment(struct job *job);

/* For a segment that has had no reader, and holds nothing that hash will not be given. */
void job_discard_segment(struct job *job);

/* Any of these may give the segment up, and they do nothing for a job without one. */
void job_put(struct job *job, enum table table, uint32_t row, const char *key,
             const pmix_value_t *value);
void job_put_encoded(struct job *job, enum table table, uint32_t row, const char *key,
                     struct ds_bytes bytes);
void job_put_number(struct job *job, enum table table, uint32_t row, const char *key,
                    uint32_t number);
void job_remove(struct job *job, enum table table, uint32_t row, const char *key);

static inline bool job_has_segment(const struct job *job)
{
    return job->state == JOB_DEFERRED || job->state == JOB_PUBLISHED;
}

/* None until the segment has a reader. */
static inline size_t job_descriptors(const struct job *job)
{
    return job_has_segment(job) ? ds_writer_descriptors(job->writer) : 0;
}

/* Valid until the next put. A job without a segment has an empty one. */
static inline struct ds_segment job_segment(const struct job *job)
{
    static const struct ds_header empty;
    return job_has_segment(job) ? ds_writer_segment(job->writer)
                                : (struct ds_segment){&empty, sizeof(empty)};
}

#endif
