#include "adapter/libpmix.h"

#include "server_glue/handover.h"

#include <inttypes.h>

#include "adapter/codec.h"
#include "adapter/hash.h"
#include "adapter/kval.h"
#include "dstore/listener.h"
#include "dstore/random.h"
#include "server_glue/connection.h"
#include "server_glue/descriptors.h"
#include "server_glue/fallback.h"
#include "server_glue/job_data.h"
#include "server_glue/job_log.h"
#include "server_glue/topology.h"

enum {
    MAX_CATCH_UP = 256, /* a flood of requests must not hold up a connection */
    PAUSE_US = 20000,
};

static struct ds_listener listener;
static pmix_event_t listener_event, resume_event;
static struct ds_replica snapshot = {.fd = -1}; /* for one peer, until the reply is sent */

#define refuse(reply, ...) (snprintf((reply)->text, sizeof((reply)->text), __VA_ARGS__), -1)

static bool has_registered_ranks(pmix_namespace_t *nspace)
{
    return nspace->nspace != NULL && nspace->nlocalprocs != SIZE_MAX &&
           !pmix_list_is_empty(&nspace->ranks);
}

static void provide_segment(struct job *job)
{
    if (job->state != JOB_IN_HASH && job->state != JOB_DEFERRED)
        return;
    uint64_t start = ds_now_ns();
    publish_job(job);
    flush_segment(job);
    job->registration_ns += ds_now_ns() - start;
}

/* Readers that cannot have descriptors for their own NUMA node share the first one's. */
static bool choose_numa_node(struct job *job, int cpu, int *numa_node)
{
    const int *served;
    unsigned count = ds_writer_numa_nodes(job->writer, &served);
    *numa_node = numa_node_of_cpu(cpu);
    for (unsigned i = 0; i < count; i++)
        if (served[i] == *numa_node)
            return true;
    if (grant_descriptors(job))
        return true;
    *numa_node = *served;
    return count != 0;
}

static int mailbox_for(struct job *job, const struct ds_request *request, struct ds_error *refusal)
{
    provide_segment(job);
    int numa_node, mailbox = -1;
    if (job->state == JOB_PUBLISHED) {
        if (!choose_numa_node(job, request->cpu, &numa_node)) {
            ds_set_error(refusal, DS_CAUSE_DESCRIPTORS,
                         "the server has too few file descriptors left");
            return -1;
        }
        mailbox = ds_writer_mailbox(job->writer, numa_node, refusal);
        if (mailbox < 0)
            give_up_segment(job, refusal);
        flush_segment(job);
    }
    *refusal = job->failure;
    return job->state == JOB_PUBLISHED ? mailbox : -1;
}

static int serve_rank(const struct ds_request *request, uid_t user, struct ds_reply *reply)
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
        if (request->operation == DS_REPORT) {
            record_fallback(job, request->rank, &request->error);
            return -1;
        }
        struct ds_error refusal;
        int mailbox = mailbox_for(job, request, &refusal);
        record_attach(job, request->rank, mailbox < 0 ? &refusal : NULL);
        return mailbox < 0 ? refuse(reply, "%s", refusal.text) : mailbox;
    }
    /* One answer for both, so that other users learn nothing. */
    return refuse(reply, "the server has no such rank for user %u", (unsigned)user);
}

/* A job without ranks here shows whose it is only if the host has registered that. */
static bool belongs_to(pmix_namespace_t *nspace, uid_t user)
{
    if (user == 0 || user == geteuid())
        return true;
    if (!pmix_list_is_empty(&nspace->ranks))
        return ((pmix_rank_info_t *)pmix_list_get_first(&nspace->ranks))->uid == user;
    SCOPED_KVALS(found);
    hash_fetch_key(nspace->nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL, PMIX_USERID, &found);
    const pmix_value_t *owner = last_value(&found);
    return owner != NULL && owner->type == PMIX_UINT32 && owner->data.uint32 == user;
}

/* A refusal needs no reason, since the rank then asks libpmix as it would under hash. */
static int serve_other_job(const struct ds_request *request, uid_t user, struct ds_reply *reply)
{
    (void)reply;
    pmix_namespace_t *nspace;
    PMIX_LIST_FOREACH(nspace, &pmix_globals.nspaces, pmix_namespace_t) {
        if (nspace->nspace == NULL || strcmp(nspace->nspace, request->nspace) != 0)
            continue;
        struct job *job = nspace->nprocs != 0 && belongs_to(nspace, user) ? job_for(nspace) : NULL;
        if (job == NULL)
            return -1;
        provide_segment(job);
        struct ds_error refusal;
        return job->needs_whole_reply ? -1 : mailbox_for(job, request, &refusal);
    }
    return -1;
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

/* A segment without readers has no descriptor, and an inspector is no reason to keep one. */
static const struct ds_replica *replica_to_inspect(const struct job *job, unsigned index)
{
    struct ds_error unreported;
    if (index > 0 || job_descriptors(job) != 0)
        return ds_writer_replica(job->writer, index);
    ds_replica_destroy(&snapshot);
    return ds_writer_snapshot(job->writer, &snapshot, &unreported) ? &snapshot : NULL;
}

static int inspect(const struct ds_request *request, uid_t user, struct ds_reply *reply)
{
    const char *after = request->nspace;
    for (pmix_namespace_t *nspace; (nspace = next_to_inspect(after, user)) != NULL;
         after = nspace->nspace) {
        struct job *job = job_for(nspace);
        if (job == NULL)
            continue;
        provide_segment(job);
        if (request->replica == 0)
            publish_counts(job);
        flush_segment(job);
        if (job->state != JOB_PUBLISHED)
            continue;
        const struct ds_replica *replica = replica_to_inspect(job, request->replica);
        if (replica == NULL)
            break;
        snprintf(reply->text, sizeof(reply->text), "%s", nspace->nspace);
        return replica->fd;
    }
    return -1;
}

static int serve(const struct ds_request *request, uid_t user, struct ds_reply *reply)
{
    if (request->operation == DS_TOPOLOGY) {
        ds_replica_destroy(&snapshot);
        return serve_topology(request, user, reply, &snapshot);
    }
    HOLD_HASH_LOCK;
    return (request->operation == DS_INSPECT        ? inspect
            : request->operation == DS_ATTACH_OTHER ? serve_other_job
                                                    : serve_rank)(request, user, reply);
}

/* Any other user would be refused whatever it asks. */
static bool admit(uid_t user)
{
    if (user == 0 || user == geteuid())
        return true;
    pmix_namespace_t *nspace;
    PMIX_LIST_FOREACH(nspace, &pmix_globals.nspaces, pmix_namespace_t)
        if (may_inspect(nspace, user))
            return true;
    return false;
}

static void resume_later(void)
{
    if (listener.paused && !event_pending(&resume_event, EV_TIMEOUT, NULL) &&
        pmix_event_add(&resume_event, (&(struct timeval){.tv_usec = PAUSE_US})) != 0)
        ds_listener_resume(&listener);
}

static bool work(void)
{
    bool had_work = ds_listener_work(&listener);
    ds_replica_destroy(&snapshot);
    resume_later();
    return had_work;
}

static void on_readable(int fd, short events, void *context)
{
    (void)fd, (void)events, (void)context;
    work();
}

static void on_pause_over(int fd, short events, void *context)
{
    (void)fd, (void)events, (void)context;
    ds_listener_resume(&listener);
    resume_later();
}

const char *handover_start(struct ds_error *error)
{
    static char address[DS_SOCKET_NAME_SIZE + sizeof(":0123456789abcdef")];
    if (!ds_random(&server_token, sizeof(server_token))) {
        ds_set_error(error, DS_CAUSE_SYSTEM, "getrandom: %m");
        return NULL;
    }
    if (!ds_listener_open(&listener, admit, serve, error))
        return NULL;
    pmix_event_assign(&listener_event, pmix_globals.evbase, listener.poll_fd, EV_READ | EV_PERSIST,
                      on_readable, NULL);
    pmix_event_assign(&resume_event, pmix_globals.evbase, -1, 0, on_pause_over, NULL);
    if (pmix_event_add(&listener_event, NULL) != 0) {
        ds_set_error(error, DS_CAUSE_SYSTEM,
                     "libpmix's event loop does not take the hand-over socket");
        ds_listener_close(&listener);
        return NULL;
    }
    snprintf(address, sizeof(address), "%s:%016" PRIx64, listener.name, server_token);
    return address;
}

void handover_stop(void)
{
    pmix_event_del(&listener_event);
    pmix_event_del(&resume_event);
    HOLD_HASH_LOCK;
    ds_listener_close(&listener);
}

const struct ds_error *handover_failure(void)
{
    return listener.socket < 0 ? &listener.failure : NULL;
}

void handover_catch_up(void)
{
    for (int i = 0; i < MAX_CATCH_UP && work(); i++)
        continue;
}
