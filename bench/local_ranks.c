#include "bench/local_ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/timing.h"

struct local_ranks local;

static pmix_value_t *get_or_fail(pmix_rank_t rank, const char *key, pmix_data_type_t type)
{
    pmix_proc_t proc = local.self;
    pmix_value_t *value;
    proc.rank = rank;
    pmix_status_t status = PMIx_Get(&proc, key, NULL, 0, &value);
    if (status != PMIX_SUCCESS || value->type != type)
        fail("cannot get %s (%s)", key,
             PMIx_Error_string(status ? status : PMIX_ERR_TYPE_MISMATCH));
    return value;
}

static void learn_real_job(struct job *job)
{
    pmix_value_t *size = get_or_fail(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, PMIX_UINT32);
    job->ranks = size->data.uint32;
    PMIX_VALUE_RELEASE(size);

    pmix_value_t *peers = get_or_fail(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS, PMIX_STRING);
    job->local_ranks = 0;
    for (char *rest = peers->data.string; rest; job->local_ranks++) {
        if (job->local_ranks == MAX_LOCAL_RANKS)
            fail("more than %d ranks on one node", MAX_LOCAL_RANKS);
        pmix_rank_t rank = strtoul(strsep(&rest, ","), NULL, 10);
        local.ranks[job->local_ranks] = rank;
        local.index += rank < local.self.rank;
    }
    PMIX_VALUE_RELEASE(peers);
}

double local_init(void)
{
    if (run->job.simulated)
        local_barrier();
    double start = seconds_now();
    must(PMIx_Init(&local.self, NULL, 0), "PMIx_Init");
    double seconds = seconds_now() - start;

    if (run->job.simulated)
        local.index = local.self.rank;
    else
        learn_real_job(&run->job);
    return seconds;
}

void local_barrier(void)
{
    if (run->job.simulated)
        pthread_barrier_wait(&run->barrier);
    else
        must(PMIx_Fence(NULL, 0, NULL, 0), "PMIx_Fence");
}

static void gather_through_pmix(double contribution)
{
    /* A new key each time, because some stores answer from a cache. */
    static unsigned round;
    pmix_key_t key;
    snprintf(key, sizeof(key), "bench.share.%u", round++);
    must(PMIx_Put(PMIX_LOCAL, key, &(pmix_value_t){PMIX_DOUBLE, .data.dval = contribution}),
         "PMIx_Put");
    must(PMIx_Commit(), "PMIx_Commit");
    local_barrier();

    for (uint32_t i = 0; local.index == 0 && i < run->job.local_ranks; i++) {
        pmix_value_t *value = get_or_fail(local.ranks[i], key, PMIX_DOUBLE);
        run->contributions[i] = value->data.dval;
        PMIX_VALUE_RELEASE(value);
    }
}

struct reduction local_reduce(double contribution)
{
    local_barrier(); /* whoever is still being timed is not disturbed, and the last contributions
                        are read */
    if (run->job.simulated) {
        run->contributions[local.index] = contribution;
        local_barrier();
    } else {
        gather_through_pmix(contribution);
    }

    struct reduction reduction = {contribution, contribution, 0};
    for (uint32_t i = 0; local.index == 0 && i < run->job.local_ranks; i++) {
        reduction.min = MIN(reduction.min, run->contributions[i]);
        reduction.max = MAX(reduction.max, run->contributions[i]);
        reduction.sum += run->contributions[i];
    }
    return reduction;
}

void record_figure(enum figure figure, double value)
{
    if (local.index == 0)
        run->outcome.figures[figure] = value;
}

void announce_phase(const char *phase)
{
    if (local.index == 0)
        run_set_phase("%s", phase);
}
