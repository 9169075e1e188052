#include "client_glue/client.h"

#include "adapter/message.h"
#include "adapter/schema.h"
#include "client_glue/attachment.h"
#include "client_glue/backfill.h"
#include "client_glue/direct_get.h"
#include "client_glue/fetch.h"
#include "client_glue/private.h"
#include "client_glue/replies.h"

/* libpmix fetches on the application's threads at times, and our fetch may write to hash. The
 * direct get never takes this. */
static pthread_mutex_t hash_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool wants_direct_get, greeted;

/* Lets go of the segment. From here on this is a rank like any other on hash. */
static pmix_status_t leave(struct held_segment *held)
{
    attachment.direct = false;
    pmix_status_t status = backfill_job_data(held->mapping->segment);
    if (status == PMIX_SUCCESS) {
        hash_take_name();
        /* The private values stay: a direct get that has begun may still need them. */
        ds_reader_drop(&attachment.reader);
    }
    ds_mapping_release(held->mapping);
    held->mapping = NULL;
    return status;
}

/* Gives a live mapping, or none if hash is on its own. `end` follows in any case. */
static pmix_status_t begin(const char *nspace, struct held_segment *held)
{
    pthread_mutex_lock(&hash_lock);
    held->mapping = NULL;
    if (nspace != NULL && *nspace != '\0' && !is_own_nspace(nspace)) {
        /* libpmix keeps other namespaces' data fresh only in a store of that name. */
        if (greeted)
            hash_take_name();
        return PMIX_SUCCESS;
    }
    if (!hold_segment(held))
        return PMIX_ERR_NOMEM;
    if (held->mapping == NULL || held->live)
        return PMIX_SUCCESS;

    pmix_status_t status = leave(held);
    const pmix_proc_t *self = &attachment.self;
    if (status == PMIX_SUCCESS && *held->error.text != '\0')
        say("%s:%u goes on with hash: %s", self->nspace, self->rank, held->error.text);
    else if (status == PMIX_SUCCESS) /* and the server has said why */
        say_if_verbose("%s:%u goes on with hash: the server has given up the segment", self->nspace,
                       self->rank);
    return status;
}

static pmix_status_t end(struct held_segment *held, pmix_status_t status)
{
    if (held->mapping != NULL)
        ds_mapping_release(held->mapping);
    pthread_mutex_unlock(&hash_lock);
    return status;
}

static pmix_status_t store_job_info(const char *nspace, pmix_buffer_t *data)
{
    bool greeting = !greeted && is_own_nspace(nspace);
    pthread_mutex_lock(&hash_lock);
    char *start = data->unpack_ptr;
    pmix_status_t status = hash->store_job_info(nspace, data);
    if (greeting) {
        /* PMIx 4.2 reads the buffer again, and would store its arrays twice. */
        data->pack_ptr = data->unpack_ptr = start;
        greeted = true;
        attachment.direct = wants_direct_get && status == PMIX_SUCCESS;
    } else if (is_own_nspace(nspace)) {
        attachment.misses_in_doubt = true;
    } else {
        hash_take_name();
    }
    pthread_mutex_unlock(&hash_lock);
    return status;
}

/* Gives false if the private values cannot mirror what hash will make of this. */
static bool note_store(pmix_rank_t rank, pmix_scope_t scope, const pmix_kval_t *pair)
{
    uint8_t kind = key_kind(pair->key);
    bool own = rank == attachment.self.rank;
    if (kind & KIND_CONTAINER) /* its own qualified values may be newer than the published ones */
        return key_is_qualified_value(pair->key) &&
               (!own || private_set(rank, pair->key, PRIVATE_IN_HASH, NULL));
    if ((kind & KIND_REALM) != REALM_JOB && !PMIX_RANK_IS_VALID(rank))
        attachment.realm_misses_in_doubt = true;
    if (deleted_scope(scope) != PMIX_SCOPE_UNDEF)
        return private_set(rank, pair->key, own ? PRIVATE_IN_HASH : PRIVATE_FALLBACK, NULL);
    if (own || scope == PMIX_INTERNAL)
        return private_set(rank, pair->key, pair->value != NULL ? PRIVATE_VALUE : PRIVATE_IN_HASH,
                           pair->value);
    return private_find(rank, ds_name_of(pair->key)) != NULL ||
           private_set(rank, pair->key, PRIVATE_FALLBACK, NULL);
}

static pmix_status_t store(const pmix_proc_t *proc, pmix_scope_t scope, pmix_kval_t *pair)
{
    struct held_segment held;
    pmix_status_t status = begin(proc->nspace, &held);
    /* A refresh of the wildcard rank stores all of the job's data again. */
    if (held.mapping != NULL && pair->key != NULL &&
        array_is_published(held.mapping->segment, pair))
        return end(&held, status);
    if (held.mapping != NULL && pair->key != NULL && !note_store(proc->rank, scope, pair)) {
        status = leave(&held);
        if (status == PMIX_SUCCESS)
            say("%s:%u goes on with hash: its own value for %s could not be kept beside the "
                "segment",
                attachment.self.nspace, attachment.self.rank, pair->key);
    }
    if (status == PMIX_SUCCESS)
        status = hash->store(proc, scope, pair);
    if (status != PMIX_SUCCESS && held.mapping != NULL && pair->key != NULL)
        private_set(proc->rank, pair->key, PRIVATE_IN_HASH, NULL);
    return end(&held, status);
}

static pmix_status_t fetch(const struct fetch *request)
{
    struct held_segment held = {.mapping = NULL};
    /* These scopes hold only our own puts. A commit takes any failure here for having none. */
    if (PMIX_RANK_IS_VALID(request->proc->rank) &&
        (request->scope == PMIX_LOCAL || request->scope == PMIX_REMOTE)) {
        pthread_mutex_lock(&hash_lock);
        return end(&held, hash_fetch(request));
    }
    pmix_status_t status = begin(request->proc->nspace, &held);
    if (status == PMIX_SUCCESS)
        status =
            held.mapping != NULL ? fetch_with(held.mapping->segment, request) : hash_fetch(request);
    return end(&held, status);
}

static pmix_status_t accept_reply(pmix_buffer_t *reply, pmix_list_t *passed)
{
    struct held_segment held;
    pmix_status_t status = begin(NULL, &held);
    if (status != PMIX_SUCCESS ||
        (held.mapping != NULL && reply_is_published(held.mapping->segment, reply)))
        return end(&held, status);
    /* hash now has copies that can go out of date, and PMIx 5 and 6 refresh no other store. */
    hash_take_name();
    return end(&held, hash_accept(reply, passed));
}

bool client_start(bool direct_get)
{
    static const struct hooks hooks = {
        .store_job_info = store_job_info,
        .store = store,
        .fetch = fetch,
        .accept = accept_reply,
    };
    struct ds_error error;
    if (!attach(&error)) {
        if (getenv("PMIX_NAMESPACE") != NULL)
            say("%s:%u uses hash: %s", attachment.self.nspace, attachment.self.rank, error.text);
        else
            say_if_verbose("this process uses hash: %s", error.text);
        return false;
    }
    greeted = false;
    backfill_reset();
    hash_wrap(&hooks);
    wants_direct_get = direct_get && direct_get_install(&error);
    if (direct_get && !wants_direct_get)
        say_if_verbose("%s:%u " MESSAGE_NOT_REBOUND ": %s", attachment.self.nspace,
                       attachment.self.rank, error.text);
    return true;
}

void client_stop(void)
{
    detach();
    hash_unwrap();
    private_clear();
    direct_get_report();
}
