/* The operations off the common path, whose CPU time is held against hash's. */
#ifndef BENCH_OPERATIONS_OPERATION_H
#define BENCH_OPERATIONS_OPERATION_H

#include "bench/run.h"

#define OTHER_NSPACE "other-job"
#define FLAG(key) ((pmix_info_t){key, .value = {PMIX_BOOL, .data.flag = true}})
#define RANK(rank) ((pmix_proc_t){JOB_NSPACE, rank})
#define NUMBER(number) ((pmix_value_t){PMIX_UINT32, .data.uint32 = (number)})

enum {
    CALLS = 200, /* for an operation that is not done once for each rank or item */
};

enum setting {
    AFTER_FENCE,      /* Every rank has put its values, and a fence has collected them. */
    BEFORE_FENCE,     /* No other node's values have come yet. */
    WITH_OWN_KEYS,    /* As AFTER_FENCE, but no two ranks share a key's name. */
    WITH_OTHER_JOB,   /* As AFTER_FENCE, and the server knows a second job of the same size. */
    ONE_LACKS_PLUGIN, /* The clocks run from the server's start. */
    ALL_LACK_PLUGIN,  /* So they do here. */
};

enum actor {
    FIRST_RANK,
    EVERY_RANK,
    HOST,
};

struct operation {
    const char *name;
    enum setting setting;
    enum actor actor;
    void (*prepare)(void);     /* in every rank, before the clocks start; or NULL */
    uint32_t (*perform)(void); /* returns the number of calls that it made */
};

/* Each list ends with an operation that has no name. */
extern const struct operation get_operations[], put_operations[], host_operations[];

/* Operations that pile up keys make this many, so that both grow with the job. */
static inline uint32_t item_count(void)
{
    return run->job.ranks / 20;
}

/* The `call`th of CALLS ranks from all over the job, the last one first. */
static inline pmix_rank_t sampled_rank(uint32_t call)
{
    return run->job.ranks - 1 - (uint64_t)call * run->job.ranks / CALLS;
}

/* Gets a value that must exist. The caller releases it. */
pmix_value_t *get_value(pmix_proc_t proc, const char *key, const pmix_info_t *info, size_t count);
/* Gets a number, which must be the expected one. */
void expect_number(pmix_proc_t proc, const char *key, const pmix_info_t *info, size_t count,
                   uint32_t expected);
/* Gets and checks the first value that the rank has published. */
void expect_published(pmix_rank_t rank, const pmix_info_t *info, size_t count);

/* The two roles in a run of one operation. */
void operation_serve(const char *folder, const struct operation *operation);
void operation_run_rank(const struct operation *operation);

#endif
