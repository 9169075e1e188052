/* A namespace that has ranks on this node, and its segment. For libpmix's progress thread only. */
#ifndef SERVER_GLUE_JOB_H
#define SERVER_GLUE_JOB_H

#include "adapter/schema.h"
#include "dstore/writer.h"

struct ticket;

struct job {
    struct job *next;
    pmix_namespace_t *nspace;
    struct ds_writer *writer; /* NULL before the first reader, and after a failure */
    bool failed;
    struct ds_error failure;

    /* job_data.c */
    pmix_list_t essentials; /* what a rank's own hash must hold */
    bool partly_published;  /* some job data is in hash only */
    uint32_t node_rows;

    /* greeting.c */
    struct ticket *tickets;
    size_t ticket_count;
    bool absence_reported;
};

extern struct job *jobs;

/* NULL unless the namespace has a segment. */
struct job *job_with_segment(const char *nspace);

/* Finds or adds one, without a segment. NULL for lack of memory. */
struct job *job_for(pmix_namespace_t *nspace);

/* Ranks that are still running keep what they have mapped. NULL is every namespace. */
void job_forget(const char *nspace);

pmix_rank_info_t *local_rank(pmix_namespace_t *nspace, pmix_rank_t rank);

/* After a failure these do nothing, and the next job_flush gives the segment up. */
void job_put(struct job *job, enum table table, uint32_t row, const char *key,
             const pmix_value_t *value);
void job_put_number(struct job *job, enum table table, uint32_t row, const char *key,
                    uint32_t number);
void job_fail(struct job *job, const char *doing, pmix_status_t status);

/* Afterwards readers find all that was put, or else no longer trust the segment. Then hash has
 * been given what only the segment held, and `failure` tells why. */
bool job_flush(struct job *job);

/* For a job that has had readers: a failure is reported here. */
void job_flush_or_report(struct job *job);

/* Copies a remote rank's values into hash, or with PMIX_RANK_UNDEF those of all. */
pmix_status_t job_spill(struct job *job, pmix_rank_t rank);

#endif
