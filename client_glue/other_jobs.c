#include "client_glue/other_jobs.h"

#include "client_glue/kept_puts.h"
#include "client_glue/watch.h"

enum {
    MAX_SEGMENTS = 64 /* each takes one of the program's descriptors */
};

#define NO_RANK (PMIX_RANK_VALID + 1) /* this process's rank in another job */

static _Atomic(struct attachment *) other_jobs;
static unsigned segments;

struct attachment *find_other_job(const char *nspace)
{
    struct attachment *job = other_jobs;
    while (job != NULL && strcmp(job->self.nspace, nspace) != 0)
        job = job->next;
    return job;
}

struct attachment *add_other_job(const char *nspace)
{
    struct attachment *job = find_other_job(nspace);
    if (job != NULL)
        return job;
    job = calloc(1, sizeof(*job));
    if (job == NULL)
        return NULL;
    name_attachment(job, nspace, NO_RANK);
    job->reader.mailbox = -1;
    job->ownership.has_noted_keys = job->ownership.all_keys_noted = true;
    job->next = other_jobs;
    other_jobs = job;
    return job;
}

static void destroy_job(struct ds_retired *retired)
{
    struct attachment *job = (struct attachment *)retired;
    detach(job);
    free(job);
}

void forget_other_job(const char *nspace)
{
    for (_Atomic(struct attachment *) *link = &other_jobs; *link != NULL;) {
        struct attachment *job = *link;
        if (nspace != NULL && strcmp(job->self.nspace, nspace) != 0) {
            link = &job->next;
            continue;
        }
        *link = job->next;
        if (job->reader.mailbox >= 0) {
            unwatch_mailbox(job);
            segments--;
        }
        ds_epoch_retire(&job->retired, destroy_job);
        if (nspace != NULL)
            return;
    }
}

bool is_other_job(const struct attachment *candidate)
{
    const struct attachment *job = other_jobs;
    while (job != NULL && job != candidate)
        job = job->next;
    return job != NULL;
}

void end_other_job(struct attachment *job)
{
    struct held_segment held;
    job->direct = false;
    if (hold_segment(job, &held) && held.mapping != NULL) {
        keep_puts(job, held.mapping->segment);
        ds_mapping_release(held.mapping);
    }
    forget_other_job(job->self.nspace);
}

void attach_other_job(const char *nspace)
{
    /* A forked child shares its parent's epoll sets, and may have inherited a lock that is held. */
    if (getpid() != attached_pid)
        return;
    HOLD_HASH_LOCK;
    struct attachment *job = find_other_job(nspace);
    if ((job != NULL && job->has_asked) || segments == MAX_SEGMENTS ||
        own_attachment.reader.current == NULL)
        return;
    uint32_t size = hash_job_size(nspace);
    job = size != 0 ? add_other_job(nspace) : NULL;
    if (job == NULL)
        return;
    job->has_asked = true;
    if (!follow_reads(job, size) || !attach_other(job))
        return;
    /* No thread reads it before `direct` is set. */
    if (!watch_mailbox(job)) {
        ds_reader_close(&job->reader);
        return;
    }
    segments++;
    job->direct = own_attachment.direct;
}
