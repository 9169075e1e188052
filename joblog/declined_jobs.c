#include "joblog/declined_jobs.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

struct declined_job {
    struct declined_job *next;
    pmix_nspace_t nspace;
    uid_t uid;
    uint32_t ranks, local_ranks;
    bool has_map, has_connection;
};

static const struct job_log *job_log;
static int release;
static uint32_t cause;
static char libpmix[PATH_MAX], detail[512];
static uid_t servers_user;
static struct declined_job *jobs;

void start_declined_jobs(const struct job_log *log, const struct decline *decline)
{
    job_log = log;
    release = decline->release;
    cause = decline->cause;
    if (decline->libpmix == NULL || realpath(decline->libpmix, libpmix) == NULL)
        *libpmix = '\0';
    snprintf(detail, sizeof(detail), "%s", decline->detail);
    servers_user = getuid() != 0 ? getuid() : UNKNOWN_UID; /* root serves any user */
}

static void read_value(struct declined_job *job, const pmix_info_t *info)
{
    job->has_map |= HAS_KEY(info, PMIX_PROC_MAP);
    if (info->value.type == PMIX_UINT32 && HAS_KEY(info, PMIX_JOB_SIZE))
        job->ranks = info->value.data.uint32;
    else if (info->value.type == PMIX_UINT32 && HAS_KEY(info, PMIX_USERID))
        job->uid = info->value.data.uint32;
}

static void read_values(struct declined_job *job, const pmix_info_t info[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_array =
            HAS_KEY(&info[i], PMIX_JOB_INFO_ARRAY) && info[i].value.type == PMIX_DATA_ARRAY;
        const pmix_data_array_t *array = is_array ? info[i].value.data.darray : NULL;
        for (size_t j = 0; array != NULL && array->type == PMIX_INFO && j < array->size; j++)
            read_value(job, (const pmix_info_t *)array->array + j);
        read_value(job, &info[i]);
    }
}

void note_server_info(const pmix_info_t info[], size_t count)
{
    struct declined_job server = {.uid = servers_user};
    read_values(&server, info, count);
    servers_user = server.uid;
}

static struct declined_job *job_for(const char *nspace)
{
    struct declined_job *job;
    for (job = jobs; job != NULL; job = job->next)
        if (strcmp(job->nspace, nspace) == 0)
            return job;
    job = malloc(sizeof(*job));
    if (job == NULL)
        return NULL;
    *job = (struct declined_job){jobs, .uid = servers_user};
    snprintf(job->nspace, sizeof(job->nspace), "%s", nspace);
    return jobs = job;
}

void note_declined_job(const char *nspace, uint32_t local_ranks, const pmix_info_t info[],
                       size_t count)
{
    bool has_ranks = local_ranks != 0 && local_ranks <= INT_MAX; /* a host's -1 is an update */
    struct declined_job *job = has_ranks ? job_for(nspace) : NULL;
    if (job == NULL)
        return;
    job->local_ranks = local_ranks;
    read_values(job, info, count);
}

void note_declined_connection(void)
{
    /* The newest come first, and all that are older than a marked one are marked too. */
    for (struct declined_job *job = jobs; job != NULL && !job->has_connection; job = job->next)
        job->has_connection = true;
}

static void log_job(const struct declined_job *job)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    uint32_t fallbacks[FALLBACK_CAUSES] = {0};
    fallbacks[cause] = job->local_ranks;
    log_record(job_log, &(struct record){
                            .nspace = job->nspace,
                            .host = host,
                            .uid = job->uid,
                            .release = release,
                            .library = *libpmix != '\0' ? libpmix : NULL,
                            .declined = fallback_causes[cause].name,
                            .detail = detail,
                            .ranks = job->ranks,
                            .local_ranks = job->local_ranks,
                            .fallbacks = fallbacks,
                            .registration = "none",
                        });
}

void end_declined_jobs(const char *nspace)
{
    for (struct declined_job **link = &jobs, *job; (job = *link) != NULL;) {
        if (nspace != NULL && strcmp(job->nspace, nspace) != 0) {
            link = &job->next;
            continue;
        }
        bool is_tool = job->local_ranks == 1 && !job->has_map; /* as PRRTE registers one */
        if (job->has_connection && !is_tool && *job_log->destination != '\0')
            log_job(job);
        *link = job->next;
        free(job);
    }
}

void log_unknown_job(void)
{
    log_job(&(struct declined_job){.uid = servers_user});
    drain_log();
}
