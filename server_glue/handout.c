#include "server_glue/handout.h"

#include <inttypes.h>

#include "adapter/message.h"
#include "dstore/listener.h"
#include "dstore/random.h"
#include "server_glue/greeting.h"
#include "server_glue/job_data.h"

static struct ds_listener listener;
static pmix_event_t listener_event;
static struct ds_writer_options writer_options;
static enum ds_numa numa;

#define refuse(reply, ...) (snprintf((reply)->text, sizeof((reply)->text), __VA_ARGS__), -1)

static int home_for(int cpu)
{
    struct hwloc_topology *topology = pmix_globals.topology.topology;
    return ds_home_for_cpu(ds_numa_possible(numa, topology), topology, cpu);
}

static bool has_registered_ranks(const pmix_namespace_t *nspace)
{
    return nspace->nspace != NULL && nspace->nlocalprocs != 0 && nspace->nlocalprocs != SIZE_MAX;
}

/* The segment is made for the first rank or inspector, since only then do we know where it should
 * live. */
static bool provide_segment(struct job *job, int home)
{
    if (job->writer == NULL && !job->failed) {
        job->writer = ds_writer_create(&writer_options, home, &job->failure);
        job->failed = job->writer == NULL;
        if (!job->failed)
            publish_job_data(job);
        job_flush(job);
    }
    return job->writer != NULL;
}

static int hand_over(struct job *job, const struct ds_request *request, struct ds_reply *reply)
{
    if (request->dialect != SCHEMA_DIALECT)
        return refuse(reply, "the server has PMIx %ld.%ld.%ld, " MESSAGE_OTHER_RELEASE,
                      (long)PMIX_VERSION_MAJOR, (long)PMIX_VERSION_MINOR,
                      (long)PMIX_VERSION_RELEASE);
    int home = home_for(request->cpu);
    if (provide_segment(job, home)) {
        int mailbox = ds_writer_mailbox(job->writer, home, &job->failure);
        if (mailbox >= 0)
            return mailbox;
        job->failed = true;
        job_flush_or_report(job);
    }
    return refuse(reply, "%s", job->failure.text);
}

static int attach(const struct ds_request *request, uid_t user, struct ds_reply *reply)
{
    pmix_namespace_t *nspace;
    PMIX_LIST_FOREACH(nspace, &pmix_globals.nspaces, pmix_namespace_t) {
        if (!has_registered_ranks(nspace) || strcmp(nspace->nspace, request->nspace) != 0)
            continue;
        pmix_rank_info_t *rank = local_rank(nspace, request->rank);
        if (rank == NULL || (user != 0 && user != rank->uid))
            break;
        struct job *job = job_for(nspace);
        if (job == NULL)
            return refuse(reply, "the server is out of memory");
        int mailbox = hand_over(job, request, reply);
        issue_ticket(job, rank, mailbox >= 0);
        return mailbox;
    }
    /* One answer for both, so that other users learn nothing. */
    return refuse(reply, "the server has no such rank for user %u", (unsigned)user);
}

static bool may_inspect(pmix_namespace_t *nspace, uid_t user)
{
    pmix_rank_info_t *rank;
    PMIX_LIST_FOREACH(rank, &nspace->ranks, pmix_rank_info_t)
        if (user == 0 || user == rank->uid)
            return has_registered_ranks(nspace);
    return false;
}

static pmix_namespace_t *next_to_inspect(const char *after, uid_t user)
{
    pmix_namespace_t *nspace, *next = NULL;
    PMIX_LIST_FOREACH(nspace, &pmix_globals.nspaces, pmix_namespace_t)
        if (may_inspect(nspace, user) && strcmp(nspace->nspace, after) > 0 &&
            (next == NULL || strcmp(nspace->nspace, next->nspace) < 0))
            next = nspace;
    return next;
}

static int inspect(const struct ds_request *request, uid_t user, struct ds_reply *reply)
{
    const char *after = request->nspace;
    for (pmix_namespace_t *nspace; (nspace = next_to_inspect(after, user)) != NULL;
         after = nspace->nspace) {
        struct job *job = job_for(nspace);
        if (job == NULL || !provide_segment(job, home_for(sched_getcpu())))
            continue;
        const struct ds_copy *copy = ds_writer_copy(job->writer, request->copy);
        if (copy == NULL)
            break;
        snprintf(reply->text, sizeof(reply->text), "%s", nspace->nspace);
        return copy->fd;
    }
    return -1;
}

static int serve(const struct ds_request *request, uid_t user, struct ds_reply *reply)
{
    return (request->operation == DS_ATTACH ? attach : inspect)(request, user, reply);
}

static void on_readable(int fd, short events, void *context)
{
    (void)fd, (void)events, (void)context;
    ds_listener_work(&listener);
}

const char *handout_start(const struct server_options *options, struct ds_error *error)
{
    static char address[DS_SOCKET_NAME_SIZE + sizeof(":0123456789abcdef")];
    numa = options->numa;
    writer_options = (struct ds_writer_options){
        .dialect = SCHEMA_DIALECT,
        .max_size = options->max_size,
        .replica_budget = numa == DS_NUMA_AUTO ? options->replica_budget : UINT64_MAX,
        .ring_from = options->ring_from,
    };
    uint64_t *token = &writer_options.token;
    if (!ds_random(token, sizeof(*token))) {
        ds_set_error(error, "getrandom: %m");
        return NULL;
    }
    if (!ds_listener_open(&listener, serve, error))
        return NULL;
    pmix_event_assign(&listener_event, pmix_globals.evbase, listener.poll_fd, EV_READ | EV_PERSIST,
                      on_readable, NULL);
    if (pmix_event_add(&listener_event, NULL) != 0) {
        ds_set_error(error, "libpmix's event loop does not take the hand-over socket");
        ds_listener_close(&listener);
        return NULL;
    }
    snprintf(address, sizeof(address), "%s:%016" PRIx64, listener.name, *token);
    return address;
}

void handout_stop(void)
{
    pmix_event_del(&listener_event);
    ds_listener_close(&listener);
}
