/* Publishing: the fence that spreads every rank's values, and those that overwrite some. */
#include "bench/gets.h"
#include "bench/host.h"
#include "bench/local_ranks.h"
#include "bench/phases.h"

static void put_values(uint32_t version)
{
    const struct job *job = &run->job;
    char *bytes = scratch_alloc(job->value_size);
    pmix_value_t value = {PMIX_BYTE_OBJECT, .data.bo = {bytes, job->value_size}};
    struct stamp stamp = {.rank = local.self.rank, .version = version};

    for (; stamp.key < job->keys; stamp.key++) {
        pmix_key_t key;
        job_key_name(job, stamp, key);
        value_fill(stamp, bytes, job->value_size);
        must(PMIx_Put(PMIX_GLOBAL, key, &value), "PMIx_Put");
    }
    scratch_free(bytes, job->value_size);
}

/* With no `procs`, the whole job takes part. */
static void commit_and_fence(const pmix_proc_t *procs, size_t count)
{
    pmix_info_t collect = {PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
    must(PMIx_Commit(), "PMIx_Commit");
    must(PMIx_Fence(procs, count, &collect, 1), "PMIx_Fence");
}

static double milliseconds_since_first(double start)
{
    double end = local_reduce(host_net_seconds()).max;
    return (end - local_reduce(start).min) * 1e3;
}

void measure_collecting_fence(void)
{
    announce_phase("in the fence");
    put_values(0);
    local_barrier();
    double start = host_net_seconds();
    commit_and_fence(NULL, 0);
    record_figure(FIGURE_FENCE, milliseconds_since_first(start));
}

/* Returns how many of its reads were stale. hash, for one, keeps answering from its cache. */
static uint32_t overwrite_and_read(const pmix_proc_t *procs, size_t count)
{
    const struct job *job = &run->job;
    uint32_t writers = job_overwriting_ranks(job), stale = 0;

    for (uint32_t version = 1; version <= job->fences; version++) {
        if (local.index == 0)
            run_set_phase("in overwriting fence %u of %u", version, job->fences);
        if (local.self.rank < writers)
            put_values(version);
        commit_and_fence(procs, count);
        struct query query = query_for_value(writers - 1 - version % writers, version % job->keys);
        stale += read_version(&query) < version;
    }
    return stale;
}

/* A fence carries all values of all who take part, changed or not. So, for it to carry what was
 * asked for, only the overwriting ranks of a simulated job take part. */
void measure_overwriting_fences(void)
{
    const struct job *job = &run->job;
    uint32_t writers = job_overwriting_ranks(job);
    size_t count = job->simulated && writers < job->ranks ? writers : 0;
    pmix_proc_t *procs = count ? scratch_alloc(count * sizeof(*procs)) : NULL;
    for (size_t rank = 0; rank < count; rank++)
        procs[rank] = (pmix_proc_t){JOB_NSPACE, rank};

    local_barrier();
    double start = host_net_seconds();
    uint32_t stale = overwrite_and_read(procs, count);
    record_figure(FIGURE_OVERWRITE_FENCE, milliseconds_since_first(start) / job->fences);
    record_figure(FIGURE_STALE_READS,
                  100 * local_reduce(stale).sum / job->fences / job->local_ranks);
    if (procs)
        scratch_free(procs, count * sizeof(*procs));
}
