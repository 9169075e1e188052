#include "client_glue/client.h"

#include "adapter/codec.h"
#include "adapter/fallback.h"
#include "adapter/kval.h"
#include "adapter/message.h"
#include "adapter/published.h"
#include "adapter/rank/module.h"
#include "adapter/rank/pending_gets.h"
#include "adapter/rank/workarounds.h"
#include "client_glue/direct_get.h"
#include "client_glue/fetch.h"
#include "client_glue/kept_puts.h"
#include "client_glue/other_jobs.h"
#include "client_glue/server_data.h"
#include "client_glue/topology.h"
#include "client_glue/watch.h"

enum {
    HASH_BYTES_PER_RANK = 1024 /* for its job data, at the least */
};

static struct client_options options;

/* A hook's use of a namespace. Without a mapping, hash is on its own. */
struct use {
    struct attachment *job;
    struct ds_mapping *mapping;
    pmix_status_t status;
};

static void release_mapping(struct use *use)
{
    if (use->mapping != NULL)
        ds_mapping_release(use->mapping);
    use->mapping = NULL;
}

static bool is_first_local_rank(const struct use *use)
{
    struct ds_bytes local_rank;
    uint32_t scratch;
    return find_in_table(use->mapping->segment, TABLE_RANK, use->job->self.rank, PMIX_LOCAL_RANK,
                         &local_rank, &scratch) &&
           encodes_as(&(pmix_value_t){PMIX_UINT16, .data.uint16 = 0}, local_rank);
}

/* The server prints the job's one line. If it cannot be told, one rank of the node speaks. */
static void explain_fallback(const struct use *use, const struct ds_error *error)
{
    const pmix_proc_t *self = &use->job->self;
    bool by_server = *error->text == '\0';
    bool server_knows = by_server;
    if (!by_server)
        server_knows = report_fallback(error);
    if (!server_knows && is_first_local_rank(use))
        say("job %s on %s: rank %u and perhaps others use hash: %s; %s", self->nspace,
            *globals.hostname, self->rank, error->text, fallback_causes[error->cause].cure);
    else
        say_if_verbose("%s:%u uses hash: %s", self->nspace, self->rank,
                       by_server ? "the server has given up the segment" : error->text);
}

/* Copies all that hash would hold without a segment. It has another job's job data already. */
static bool copy_for_fallback(struct attachment *job, struct ds_segment segment)
{
    if (job == &own_attachment && !gate_copy_job_data(&job->gate, segment))
        return false;
    return keep_puts(job, segment);
}

/* From here on, hash alone answers for the namespace. */
static void fall_back_to_hash(struct use *use, const struct ds_error *error)
{
    use->job->direct = false;
    use->job->has_asked = true;
    if (use->mapping == NULL)
        return;
    if (copy_for_fallback(use->job, use->mapping->segment)) {
        rename_store_to_hash();
        if (use->job == &own_attachment)
            explain_fallback(use, error);
        /* The table of owners stays, since a direct get that has begun may still need it. */
        ds_reader_drop(&use->job->reader);
    } else {
        use->status = PMIX_ERR_NOMEM;
    }
    release_mapping(use);
}

static struct use use_nspace(const char *nspace)
{
    struct use use = {is_own_nspace(nspace) ? &own_attachment : find_other_job(nspace), NULL,
                      PMIX_SUCCESS};
    struct held_segment held;
    if (use.job != &own_attachment && own_attachment.has_job_info)
        rename_store_to_hash();
    if (use.job == NULL)
        return use;
    if (!hold_segment(use.job, &held))
        use.status = PMIX_ERR_NOMEM;
    use.mapping = held.mapping;
    if (use.mapping != NULL && !held.live)
        fall_back_to_hash(&use, &held.error);
    return use;
}

/* Owners matter while there is a segment, and for another job also before it is asked for. */
static bool follows_owners(const struct use *use)
{
    return use->mapping != NULL ||
           (use->job != NULL && use->job != &own_attachment && !use->job->has_asked);
}

/* Holds the namespace's live segment, if any, until the end of the block. */
#define USE_NSPACE(name, nspace)                                                                   \
    __attribute__((cleanup(release_mapping))) struct use name =                                    \
        use_nspace(nspace) /* NOLINT(bugprone-macro-parentheses) */

static struct comparison start_comparison(const struct use *use)
{
    return (struct comparison){
        use->job, use->mapping != NULL ? use->mapping->segment : (struct ds_segment){0},
        .rank = PMIX_RANK_INVALID};
}

static void fall_back_unless(bool followed, struct use *use)
{
    if (!followed)
        fall_back_to_hash(use,
                          &(struct ds_error){"there is no memory to keep track of what hash holds",
                                             DS_CAUSE_SYSTEM});
}

/* Falling back gives each rank of the node its own copy of the job's data. An idle rank does that
 * only to let go of a segment that is not small beside those copies. */
static bool is_worth_falling_back(struct ds_segment segment)
{
    uint32_t node, local_ranks = 1;
    if (find_node(segment, *globals.hostname, NO_ID, &node))
        find_number(segment, TABLE_NODE, node, PMIX_LOCAL_SIZE, &local_ranks);
    uint64_t copies = (uint64_t)local_ranks * row_limit(segment, TABLE_RANK) * HASH_BYTES_PER_RANK;
    return segment.header->used > copies / 4;
}

static void on_mailbox_news(struct attachment *job, bool closed)
{
    struct held_segment held;
    if (job != &own_attachment && !is_other_job(job))
        return;
    if (job != &own_attachment && closed) {
        end_other_job(job);
    } else if (hold_segment(job, &held) && held.mapping != NULL) { /* which moves on, if it can */
        struct use use = {job, held.mapping, PMIX_SUCCESS};
        if (!held.live && *held.error.text == '\0' && is_worth_falling_back(held.mapping->segment))
            fall_back_to_hash(&use, &held.error);
        release_mapping(&use);
    }
}

/* For job data that the server sends after the rank has connected. */
static void follow_job_info(struct use *use, const pmix_buffer_t *data)
{
    if (use->mapping == NULL || use->job != &own_attachment)
        return;
    struct comparison comparison = start_comparison(use);
    compare_job_info(&comparison, data);
    fall_back_unless(!comparison.failed, use);
}

static pmix_status_t store_job_info(const char *nspace, pmix_buffer_t *data)
{
    if (nspace == NULL) /* the server has replied with an error */
        return PMIX_ERR_BAD_PARAM;
    HOLD_HASH_LOCK;
    USE_NSPACE(use, nspace);
    if (use.job == &own_attachment && !use.job->has_job_info) {
        struct comparison comparison = start_comparison(&use);
        if (use.mapping != NULL && !HASH_FILES_KEYS_BY_REALM)
            leave_realm_values_to_hash(&comparison, data);
        pmix_status_t status = store_first_job_info(nspace, data);
        use.job->has_job_info = true;
        fall_back_unless(!comparison.failed, &use);
        if (use.mapping != NULL && start_watching(on_mailbox_news))
            watch_mailbox(use.job);
        if (use.mapping != NULL)
            fall_back_unless(follow_reads(use.job, hash_job_size(nspace)), &use);
        use.job->direct = options.direct_get && use.mapping != NULL && status == PMIX_SUCCESS;
        return use.status != PMIX_SUCCESS ? use.status : status;
    }
    follow_job_info(&use, data);
    return use.status != PMIX_SUCCESS ? use.status : hash_store_job_info(nspace, data);
}

static pmix_status_t accept_update(pmix_buffer_t *update, accept_fn accept)
{
    HOLD_HASH_LOCK;
    USE_NSPACE(use, "");
    follow_job_info(&use, update);
    return use.status != PMIX_SUCCESS ? use.status : accept(update);
}

/* Returns false if hash need not take the array, as when a refresh brings the job's data again. */
static bool follow_array(struct use *use, pmix_rank_t rank, const struct pair *pair)
{
    struct comparison comparison = start_comparison(use);
    compare_pair(&comparison, rank, pair->key, pair->value);
    if (comparison.differs && !handling_server_message()) {
        struct ds_error error;
        ds_set_error(&error, FALLBACK_PRIVATE_ARRAY, "the program has stored a %s of its own",
                     pair->key);
        fall_back_to_hash(use, &error);
    } else {
        fall_back_unless(!comparison.failed, use);
    }
    return comparison.differs;
}

/* Applies points 2 to 4 of ownership.h to a single value. */
static bool follow_value(const struct use *use, pmix_rank_t rank, pmix_scope_t scope,
                         const struct pair *pair)
{
    struct ownership *ownership = &use->job->ownership;
    bool own = rank == use->job->self.rank;
    if (key_is_qualified_value(pair->key)) /* its own may be newer than the published ones */
        return !own || other_owner(ownership, rank, ds_name_of(pair->key)) != NULL ||
               take_from_segment(ownership, rank, pair->key, NULL, scope);
    if (deleted_scope(scope) != PMIX_SCOPE_UNDEF)
        return own ? take_from_segment(ownership, rank, pair->key, NULL, scope)
                   : return_to_segment(ownership, rank, pair->key);

    bool from_server = handling_server_message() || !(own || scope == PMIX_INTERNAL);
    if (!from_server || (own && other_owner(ownership, rank, ds_name_of(pair->key)) != NULL))
        /* hash finds the key of a realm among a job's values too, once the realm lacks it. */
        return take_from_segment(ownership, rank, pair->key, pair->value, scope) &&
               (rank_is_valid(rank) || (key_kind(pair->key) & KIND_REALM) == REALM_JOB ||
                note_key(ownership, pair->key));
    struct comparison comparison = start_comparison(use);
    compare_pair(&comparison, rank, pair->key, pair->value);
    return !comparison.failed &&
           (scope != PMIX_INTERNAL || return_to_segment(ownership, rank, pair->key));
}

static pmix_status_t store(const pmix_proc_t *proc, pmix_scope_t scope, struct pair *pair)
{
    HOLD_HASH_LOCK;
    if (pair->value != NULL && pair->value->type == PMIX_TOPO)
        complete_topology(pair->value->data.topo);
    if (!is_own_nspace(proc->nspace) && scope == PMIX_INTERNAL && !handling_server_message() &&
        add_other_job(proc->nspace) == NULL)
        return PMIX_ERR_NOMEM;
    USE_NSPACE(use, proc->nspace);
    if (follows_owners(&use) && pair->key != NULL) {
        if (pair->value == NULL && deleted_scope(scope) == PMIX_SCOPE_UNDEF)
            fall_back_unless(
                take_from_segment(&use.job->ownership, proc->rank, pair->key, NULL, scope), &use);
        else if (!(key_kind(pair->key) & KIND_CONTAINER) || key_is_qualified_value(pair->key) ||
                 pair->value == NULL)
            fall_back_unless(follow_value(&use, proc->rank, scope, pair), &use);
        else if (!follow_array(&use, proc->rank, pair))
            return use.status;
    }
    if (deleted_scope(scope) != PMIX_SCOPE_UNDEF)
        delete_kept_put(proc, pair);
    pmix_status_t status =
        use.status != PMIX_SUCCESS ? use.status : hash_store_kval(proc, scope, kval_of(pair));
    if (status != PMIX_SUCCESS && follows_owners(&use) && pair->key != NULL)
        fall_back_unless(take_from_segment(&use.job->ownership, proc->rank, pair->key, NULL, scope),
                         &use);
    return status;
}

static pmix_status_t fetch_in_rank(const struct fetch *request)
{
    /* These scopes hold only our own puts. A commit takes any failure here for having none. */
    if (rank_is_valid(request->proc->rank) &&
        (FETCH_OF_RANK_SKIPS_REALMS || request->key == NULL) &&
        (request->scope == PMIX_LOCAL || request->scope == PMIX_REMOTE))
        return fetch_with_kept_puts(request);
    if (!is_own_nspace(request->proc->nspace))
        attach_other_job(request->proc->nspace);
    USE_NSPACE(use, request->proc->nspace);
    if (use.status != PMIX_SUCCESS)
        return use.status;
    if (use.mapping == NULL)
        return fetch_with_kept_puts(request);
    if (use.job->unread_reply == request->proc->rank)
        use.job->unread_reply = PMIX_RANK_INVALID;
    pmix_status_t status = fetch_with_segment(use.job, use.mapping->segment, request);
    /* hash has just searched every rank, which must not happen a second time. */
    if (status != PMIX_SUCCESS && request->proc->rank == PMIX_RANK_UNDEF && use.job->has_job_info)
        rename_store_to_hash();
    return status;
}

/* As libpmix and Open MPI ask before they discover the hardware. An optional get stays a miss,
 * since it must not wait for the server. */
static bool asks_for_topology(const struct fetch *request)
{
    return request->key != NULL && strcmp(request->key, PMIX_HWLOC_XML_V2) == 0 &&
           request->proc->rank == PMIX_RANK_WILDCARD && is_own_nspace(request->proc->nspace) &&
           request->scope == PMIX_SCOPE_UNDEF && !fetch_is_optional(request) &&
           !fetch_names_realm(request) && !fetch_is_qualified(request);
}

static bool job_may_have(const struct fetch *request, const char *key)
{
    SCOPED_KVALS(found);
    struct fetch other = *request;
    other.key = key;
    other.found = &found;
    return fetch_in_rank(&other) != PMIX_ERR_NOT_FOUND;
}

/* Open MPI also takes PMIX_LOCAL_TOPO, which Slurm has long given. libpmix does not. */
static bool host_shares_topology(const struct fetch *request)
{
    bool is_for_libpmix = request->count == 0 && !libpmix_has_topology();
    return job_may_have(request, PMIX_HWLOC_SHMEM_FILE) ||
           job_may_have(request, PMIX_HWLOC_XML_V1) ||
           (!is_for_libpmix && job_may_have(request, PMIX_LOCAL_TOPO));
}

static bool supply_topology(const struct fetch *request)
{
    if (!options.takes_topology || !asks_for_topology(request) || host_shares_topology(request))
        return false;
    USE_NSPACE(use, "");
    struct ds_error error = {.text = "it has fallen back"};
    char *xml = use.mapping != NULL ? fetch_topology(&error) : NULL;
    if (xml == NULL && options.trace)
        say_if_verbose("%s:%u gets no topology: %s", use.job->self.nspace, use.job->self.rank,
                       error.text);
    pmix_value_t *value = xml != NULL ? append_kval(request->found, request->key) : NULL;
    if (value != NULL)
        *value = (pmix_value_t){PMIX_STRING, .data.string = xml};
    else
        free(xml);
    return value != NULL;
}

static pmix_status_t fetch(const struct fetch *request)
{
    HOLD_HASH_LOCK;
    pmix_status_t status = fetch_in_rank(request);
    if (status == PMIX_ERR_NOT_FOUND && supply_topology(request))
        return PMIX_SUCCESS;
    if (status != PMIX_SUCCESS)
        protect_pending_gets(request->found);
    return status;
}

static pmix_status_t accept_reply(pmix_buffer_t *reply, pmix_list_t *passed)
{
    HOLD_HASH_LOCK;
    USE_NSPACE(use, "");
    if (use.mapping != NULL) {
        struct comparison comparison = start_comparison(&use);
        compare_reply(&comparison, reply);
        /* The server may give the segment up before libpmix fetches what it has waited for. We
         * can make up for that once, so the reply is dropped only if a single get is waiting. */
        if (!comparison.differs && !comparison.failed && !several_gets_pending()) {
            use.job->unread_reply = comparison.rank;
            mark_rank_read(use.job, comparison.rank);
            return PMIX_SUCCESS;
        }
        fall_back_unless(!comparison.failed, &use);
    }
    rename_store_to_hash(); /* it now has copies that a refresh must renew */
    return use.status != PMIX_SUCCESS ? use.status : hash_accept(reply, passed);
}

static pmix_status_t del_nspace(const char *nspace)
{
    HOLD_HASH_LOCK;
    forget_other_job(nspace);
    return hash_del_nspace(nspace);
}

bool client_attach(void)
{
    const pmix_proc_t *self = &own_attachment.self;
    struct ds_error error;
    bool attached = attach_own(&error);
    if (!attached)
        say_if_verbose("%s:%u " MESSAGE_NO_SEGMENT ": %s", self->nspace, self->rank, error.text);
    return attached;
}

void client_start(const struct client_options *wanted)
{
    static const struct rank_hooks hooks = {
        .del_nspace = del_nspace,
        .store_job_info = store_job_info,
        .store = store,
        .fetch = fetch,
        .accept = accept_reply,
        .accept_update = accept_update,
    };
    const pmix_proc_t *self = &own_attachment.self;
    struct ds_error error;
    options = *wanted;
    if (options.takes_topology)
        prepare_topology();
    hash_wrap(&hooks);
    if (options.direct_get && !direct_get_install(options.trace, &error)) {
        options.direct_get = false;
        say_if_verbose("%s:%u " MESSAGE_NOT_REBOUND ": %s", self->nspace, self->rank, error.text);
    }
}

void client_stop(void)
{
    {
        HOLD_HASH_LOCK;
        detach(&own_attachment); /* after which no thread attaches another job */
    }
    stop_watching();
    stop_protecting_gets();
    HOLD_HASH_LOCK;
    forget_other_job(NULL);
    hash_unwrap();
    direct_get_report();
}
