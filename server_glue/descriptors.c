#include "server_glue/descriptors.h"

#include <sys/param.h>

#include "dstore/descriptor.h"
#include "server_glue/connection.h"
#include "server_glue/fallback.h"

enum {
    MOST_PER_RANK = 4 /* three standard streams, and PMIx's socket */
};

struct demand {
    size_t unstarted, unconnected; /* ranks; a started one needs only its socket */
    size_t claimed, held;          /* descriptors of ours */
};

/* PRRTE registers each tool as a job of one local rank, but registers no client for it. */
static bool awaits_ranks(const struct job *job)
{
    if (job->local_size != 1)
        return true;
    pmix_rank_info_t *rank;
    PMIX_LIST_FOREACH(rank, &job->nspace->ranks, pmix_rank_info_t)
        if (rank->peerid < 0)
            return true;
    return false;
}

static struct demand count_demand(void)
{
    struct demand demand = {0};
    for (const struct job *job = jobs; job != NULL; job = job->next) {
        demand.held += job_descriptors(job);
        if (!awaits_ranks(job))
            continue;
        size_t connected = MIN(count_ranks(job).connected, job->local_size),
               started = MIN(MAX(job->started_ranks, connected), job->local_size);
        demand.unstarted += job->local_size - started;
        demand.unconnected += started - connected;
        demand.claimed += job->claims_descriptors ? DS_DESCRIPTORS_PER_NUMA_NODE : 0;
    }
    return demand;
}

static size_t launchers_need(struct demand demand, size_t per_rank)
{
    return per_rank * demand.unstarted + demand.unconnected + DS_DESCRIPTOR_RESERVE;
}

static size_t shortage_for(size_t need)
{
    return need - ds_free_descriptors(need);
}

static size_t need_with_one_more_replica(void)
{
    struct demand demand = count_demand();
    return launchers_need(demand, MOST_PER_RANK) + demand.claimed + DS_DESCRIPTORS_PER_NUMA_NODE;
}

/* A launcher that needs more for each rank than the limit could give it fails without us too. So
 * nothing is given up for such a one. */
static size_t attainable_need(struct demand demand)
{
    size_t attainable = ds_free_descriptors(launchers_need(demand, MOST_PER_RANK)) + demand.held;
    for (size_t per_rank = MOST_PER_RANK; per_rank > 0; per_rank--)
        if (launchers_need(demand, per_rank) - DS_DESCRIPTOR_RESERVE <= attainable)
            return launchers_need(demand, per_rank);
    return 0;
}

/* A job without ranks here loses least with its segment, and then the smallest. */
static size_t loss_of(const struct job *job)
{
    return job->local_size != 0 && job->state != JOB_GIVEN_UP ? job->nspace->nprocs : 0;
}

static struct job *holder_with_least_loss(void)
{
    struct job *least = NULL;
    for (struct job *job = jobs; job != NULL; job = job->next)
        if (job_descriptors(job) != 0 && (least == NULL || loss_of(job) <= loss_of(least)))
            least = job;
    return least;
}

static size_t held_by_jobs_that_lose_less(const struct job *job)
{
    size_t held = 0;
    for (const struct job *other = jobs; other != NULL; other = other->next)
        held += loss_of(other) < loss_of(job) ? job_descriptors(other) : 0;
    return held;
}

static void give_up_descriptors(size_t shortage)
{
    for (struct job *holder; shortage != 0 && (holder = holder_with_least_loss()) != NULL;) {
        shortage -= MIN(shortage, job_descriptors(holder));
        give_up_segment(holder,
                        &(struct ds_error){"the server needs its file descriptors for a new job",
                                           DS_CAUSE_DESCRIPTORS});
    }
}

void make_way_for_ranks(struct job *job)
{
    job->claims_descriptors = false;
    size_t shortage = shortage_for(need_with_one_more_replica());
    if (shortage <= held_by_jobs_that_lose_less(job)) {
        give_up_descriptors(shortage);
        job->claims_descriptors = job_descriptors(job) == 0;
        return;
    }
    struct demand demand = count_demand();
    size_t need = attainable_need(demand);
    if (shortage_for(need + demand.claimed) != 0)
        for (struct job *other = jobs; other != NULL; other = other->next)
            other->claims_descriptors = false;
    give_up_descriptors(shortage_for(need));
}

/* Without the claim, a job's own ranks would count twice under Slurm, which starts them where we do
 * not see it, and under PRRTE, which opens the pipes of all before it starts the first. */
bool grant_descriptors(struct job *job)
{
    bool claimed = job->claims_descriptors;
    job->claims_descriptors = false;
    return claimed || shortage_for(need_with_one_more_replica()) == 0;
}
