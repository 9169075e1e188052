#include "server_glue/unserved.h"

#include "server_glue/connection.h"
#include "server_glue/rank_process.h"

/* Returns the rank's group or else a free one. Returns NULL if it is served, or if none is free. */
static struct unserved_ranks *place_of(struct job *job, const struct rank_record *record)
{
    const struct ds_error *fallback = fallback_of(job, record);
    for (size_t i = 0; fallback != NULL && i < MAX_UNSERVED_GROUPS; i++) {
        struct unserved_ranks *group = &job->unserved[i];
        if (!group->is_in_use)
            *group = (struct unserved_ranks){.release = record->release, .cause = fallback->cause};
        if (group->release == record->release && group->cause == fallback->cause)
            return group;
    }
    return NULL;
}

static const char *reason_for_no_plugin(const struct rank_process *process)
{
    if (process->excludes_shmstore)
        return REASON_SWITCHED_OFF;
    if (process->libpmix == NULL)
        return process->has_loader ? REASON_STATIC : NULL; /* or else it may be a wrapper */
    if (process->has_other_root)
        return REASON_CONTAINER;
    return process->has_loader ? REASON_DECLINED : REASON_NO_LOADER;
}

void examine_unserved_ranks(struct job *job)
{
    if (*server_options.log->destination == '\0')
        return;
    for (const struct rank_record *record = job->ranks; record < job->ranks + job->rank_count;
         record++) {
        struct unserved_ranks *group = record->connected ? place_of(job, record) : NULL;
        if (group == NULL || group->is_in_use)
            continue;
        group->is_in_use = true;
        struct rank_process process;
        if (!find_rank_process(job->nspace->nspace, record->rank, &process))
            continue;
        group->library = process.libpmix;
        if (group->cause == FALLBACK_NO_PLUGIN)
            group->reason = reason_for_no_plugin(&process);
    }
}

void count_unserved_ranks(struct job *job)
{
    for (size_t i = 0; i < job->rank_count; i++) {
        struct unserved_ranks *group = place_of(job, &job->ranks[i]);
        if (group != NULL) {
            group->is_in_use = true;
            group->count++;
        }
    }
}
