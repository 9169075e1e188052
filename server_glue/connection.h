/* What the server knows of each local rank: whether it reads the segment, and if not, why. That
 * decides which job data it is sent when it connects, and what the job's one line says. */
#ifndef SERVER_GLUE_CONNECTION_H
#define SERVER_GLUE_CONNECTION_H

#include "adapter/fallback.h"
#include "server_glue/job.h"

struct rank_record {
    pmix_rank_t rank;
    bool attached;
    bool connected;
    builtin_set builtin_store; /* that it chose when it last connected */
    int release;               /* of its PMIx at that time */
    bool lacks_segment;
    struct ds_error cause;
};

/* Returns NULL for a rank that reads the segment. */
const struct ds_error *fallback_of(const struct job *job, const struct rank_record *record);

/* For each rank that asks for the segment. `refusal` is NULL if the rank gets it. */
void record_attach(struct job *job, pmix_rank_t rank, const struct ds_error *refusal);
void record_fallback(struct job *job, pmix_rank_t rank, const struct ds_error *cause);

/* A module's register_job_info. */
pmix_status_t register_job_info(struct pmix_peer_t *peer, pmix_buffer_t *reply);

/* A builtin_stores_fn. */
builtin_set builtin_stores_of(const char *nspace, pmix_rank_t rank);

struct rank_counts {
    uint32_t connected;
    uint32_t on_builtin_store;
    uint32_t attached; /* have been given the segment, whether or not they still read it */
    uint32_t fallbacks[FALLBACK_CAUSES];
};

struct rank_counts count_ranks(const struct job *job);

/* Prints the job's line if any rank has no segment, unless it has been printed. */
void report_fallbacks(struct job *job);

#endif
