#include "server_glue/handover.h"

#include <inttypes.h>

#include "adapter/codec.h"
#include "adapter/hash.h"
#include "adapter/kval.h"
#include "dstore/listener.h"
#include "dstore/random.h"
#include "server_glue/connection.h"
#include "server_glue/fallback.h"
#include "server_glue/job_data.h"
#include "server_glue/job_log.h"

enum {
    MAX_CATCH_UP = 256 /* a flood of requests must not hold up a connection */
};

static struct ds_listener listener;
static pmix_event_t listener_event;

#define refuse(reply, ...) (snprintf((reply)->text, sizeof((reply)->text), __VA_ARGS__), -1)

static bool has_registered_ranks(const pmix_namespace_t *nspace)
{
    return nspace->nspace != NULL && nspace->nlocalprocs != 0 && nspace->nlocalprocs != SIZE_MAX;
}

/* A job that hash holds whole gets its segment for the first rank or inspector. */
static bool provide_segment(struct job *job, int numa_node)
{
    if (job->writer == NULL && !job->failed) {
        uint64_t start = ds_now_ns();
        job_create_segment(job, numa_node, job->nspace->nprocs);
        if (!job->failed) {
            publish_job_data(job);
            publish_earlier_puts(job);
        }
        flush_or_fall_back(job);
        job->registration_ns += ds_now_ns() - start;
    }
    return job->writer != NULL;
}

static int mailbox_for(struct job *job, const struct ds_request *request, struct ds_error *refusal)
{
    int numa_node = numa_node_of_cpu(request->cpu);
    if (provide_segment(job, numa_node)) {
        int mailbox = ds_writer_mailbox(job->writer, numa_node, &job->failure);
        job->failed = mailbox < 0;
        flush_or_fall_back(job);
        if (!job->failed)
            return mailbox;
    }
    *refusal = job->failure;
    return -1;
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
        record_attach(job, rank, mailbox < 0 ? &refusal : NULL);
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
    pmix_list_t found;
    PMIX_CONSTRUCT(&found, pmix_list_t);
    hash_fetch_key(nspace->nspace, PMIX_RANK_WILDCARD, PMIX_INTERNAL, PMIX_USERID, &found);
    bool belongs = false;
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, &found, pmix_kval_t)
        belongs = pair->value->type == PMIX_UINT32 && pair->value->data.uint32 == user;
    PMIX_LIST_DESTRUCT(&found);
    return belongs;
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
        struct ds_error refusal;
        return job != NULL && !job->partly_published ? mailbox_for(job, request, &refusal) : -1;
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

static int inspect(const struct ds_request *request, uid_t user, struct ds_reply *reply)
{
    const char *after = request->nspace;
    for (pmix_namespace_t *nspace; (nspace = next_to_inspect(after, user)) != NULL;
         after = nspace->nspace) {
        struct job *job = job_for(nspace);
        if (job == NULL || !provide_segment(job, numa_node_of_cpu(sched_getcpu())))
            continue;
        if (request->replica == 0)
            publish_counts(job);
        flush_or_fall_back(job);
        if (job->writer == NULL)
            continue;
        const struct ds_replica *replica = ds_writer_replica(job->writer, request->replica);
        if (replica == NULL)
            break;
        snprintf(reply->text, sizeof(reply->text), "%s", nspace->nspace);
        return replica->fd;
    }
    return -1;
}

static int serve(const struct ds_request *request, uid_t user, struct ds_reply *reply)
{
    HOLD_HASH_LOCK;
    return (request->operation == DS_INSPECT        ? inspect
            : request->operation == DS_ATTACH_OTHER ? serve_other_job
                                                    : serve_rank)(request, user, reply);
}

static void on_readable(int fd, short events, void *context)
{
    (void)fd, (void)events, (void)context;
    ds_listener_work(&listener);
}

const char *handover_start(struct ds_error *error)
{
    static char address[DS_SOCKET_NAME_SIZE + sizeof(":0123456789abcdef")];
    if (!ds_random(&server_token, sizeof(server_token))) {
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
    snprintf(address, sizeof(address), "%s:%016" PRIx64, listener.name, server_token);
    return address;
}

void handover_stop(void)
{
    pmix_event_del(&listener_event);
    HOLD_HASH_LOCK;
    ds_listener_close(&listener);
}

void handover_catch_up(void)
{
    for (int i = 0; i < MAX_CATCH_UP && ds_listener_work(&listener); i++)
        continue;
}
