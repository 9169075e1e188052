#include "bench/team.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/timing.h"

struct team team;

static pmix_value_t *get_or_fail(pmix_rank_t rank, const char *key, pmix_data_type_t type)
{
    pmix_proc_t proc = team.me;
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
        team.ranks[job->local_ranks] = rank;
        team.index += rank < team.me.rank;
    }
    PMIX_VALUE_RELEASE(peers);
}

double team_join(void)
{
    if (board->job.simulated)
        team_meet();
    double start = seconds_now();
    must(PMIx_Init(&team.me, NULL, 0), "PMIx_Init");
    double seconds = seconds_now() - start;

    if (board->job.simulated)
        team.index = team.me.rank;
    else
        learn_real_job(&board->job);
    return seconds;
}

void team_meet(void)
{
    if (board->job.simulated)
        pthread_barrier_wait(&board->barrier);
    else
        must(PMIx_Fence(NULL, 0, NULL, 0), "PMIx_Fence");
}

static void gather_through_pmix(double share)
{
    /* A new key each time, because some stores answer from a cache. */
    static unsigned round;
    pmix_key_t key;
    snprintf(key, sizeof(key), "bench.share.%u", round++);
    must(PMIx_Put(PMIX_LOCAL, key, &(pmix_value_t){PMIX_DOUBLE, .data.dval = share}), "PMIx_Put");
    must(PMIx_Commit(), "PMIx_Commit");
    team_meet();

    for (uint32_t i = 0; team.index == 0 && i < board->job.local_ranks; i++) {
        pmix_value_t *value = get_or_fail(team.ranks[i], key, PMIX_DOUBLE);
        board->shares[i] = value->data.dval;
        PMIX_VALUE_RELEASE(value);
    }
}

struct spread team_spread(double share)
{
    team_meet(); /* whoever is still being timed is not disturbed, and the last shares are read */
    if (board->job.simulated) {
        board->shares[team.index] = share;
        team_meet();
    } else {
        gather_through_pmix(share);
    }

    struct spread spread = {share, share, 0};
    for (uint32_t i = 0; team.index == 0 && i < board->job.local_ranks; i++) {
        spread.min = MIN(spread.min, board->shares[i]);
        spread.max = MAX(spread.max, board->shares[i]);
        spread.sum += board->shares[i];
    }
    return spread;
}

void team_record(enum figure figure, double value)
{
    if (team.index == 0)
        board->outcome.figures[figure] = value;
}

void team_announce(const char *phase)
{
    if (team.index == 0)
        board_set_phase("%s", phase);
}
