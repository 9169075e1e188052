#include "server_glue/greeting.h"

#include "adapter/hash.h"
#include "adapter/kval.h"
#include "adapter/message.h"

struct ticket {
    pmix_rank_t rank;
    uint64_t series; /* zero once used */
};

static uint64_t valid_series = 1;

static struct ticket *find_ticket(const struct job *job, pmix_rank_t rank)
{
    for (size_t i = 0; i < job->ticket_count; i++)
        if (job->tickets[i].rank == rank)
            return &job->tickets[i];
    return NULL;
}

void issue_ticket(struct job *job, const pmix_rank_info_t *rank, bool granted)
{
    struct ticket *ticket = find_ticket(job, rank->pname.rank);
    if (ticket == NULL) {
        struct ticket *more = reallocarray(job->tickets, job->ticket_count + 1, sizeof(*more));
        if (more == NULL) {
            job->absence_reported = true; /* we can no longer tell who has asked */
            return;
        }
        job->tickets = more;
        ticket = &more[job->ticket_count++];
    }
    /* Another process that is connected as this rank might use the ticket. */
    *ticket = (struct ticket){rank->pname.rank, granted && rank->proc_cnt == 0 ? valid_series : 0};
}

void void_all_tickets(void)
{
    valid_series++;
}

static pmix_status_t pack_kvals(pmix_peer_t *peer, pmix_buffer_t *buffer, pmix_list_t *pairs)
{
    pmix_kval_t *pair;
    PMIX_LIST_FOREACH(pair, pairs, pmix_kval_t) {
        pmix_status_t status = pack_for(peer, buffer, pair, PMIX_KVAL);
        if (status != PMIX_SUCCESS)
            return status;
    }
    return PMIX_SUCCESS;
}

/* From this, libpmix learns the rank's own node and app. */
static pmix_status_t pack_own_data(pmix_peer_t *peer, pmix_buffer_t *reply)
{
    pmix_rank_t rank = peer->info->pname.rank;
    pmix_list_t pairs;
    pmix_buffer_t blob;
    PMIX_CONSTRUCT(&pairs, pmix_list_t);
    PMIX_CONSTRUCT(&blob, pmix_buffer_t);
    hash_fetch_rank(peer->nptr->nspace, rank, PMIX_INTERNAL, &pairs);

    pmix_status_t status = pack_for(peer, &blob, &rank, PMIX_PROC_RANK);
    if (status == PMIX_SUCCESS)
        status = pack_kvals(peer, &blob, &pairs);
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {blob.base_ptr, blob.bytes_used}};
    if (status == PMIX_SUCCESS)
        status = pack_for(peer, reply, &(pmix_kval_t){.key = PMIX_PROC_BLOB, .value = &value},
                          PMIX_KVAL);
    PMIX_DESTRUCT(&blob);
    PMIX_LIST_DESTRUCT(&pairs);
    return status;
}

static pmix_status_t greet_briefly(struct job *job, pmix_peer_t *peer, pmix_buffer_t *reply)
{
    pmix_status_t status = pack_for(peer, reply, &peer->nptr->nspace, PMIX_STRING);
    if (status == PMIX_SUCCESS)
        status = pack_kvals(peer, reply, &job->essentials);
    return status == PMIX_SUCCESS ? pack_own_data(peer, reply) : status;
}

/* A rank that lacks the plugin cannot say so itself. */
static void report_absence(struct job *job, pmix_rank_t rank)
{
    if (!job->absence_reported)
        say("%s:%u on %s uses hash: it did not ask for the segment (unless it has said why, the "
            "plugin is not installed where it runs, or its PMIX_MCA_gds leaves it out)",
            job->nspace->nspace, rank, pmix_globals.hostname);
    job->absence_reported = true;
}

pmix_status_t greet(struct pmix_peer_t *peer, pmix_buffer_t *reply)
{
    struct job *job = PMIX_PEER_IS_TOOL(peer) ? NULL : job_for(peer->nptr);
    if (job == NULL)
        return hash->register_job_info(peer, reply);
    struct ticket *ticket = find_ticket(job, peer->info->pname.rank);
    if (ticket == NULL) {
        report_absence(job, peer->info->pname.rank);
        return hash->register_job_info(peer, reply);
    }
    bool brief = ticket->series == valid_series && job->writer != NULL && !job->partly_published;
    ticket->series = 0;
    return brief ? greet_briefly(job, peer, reply) : hash->register_job_info(peer, reply);
}
