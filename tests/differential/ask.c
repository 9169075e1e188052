#include "tests/differential/ask.h"

#include <semaphore.h>
#include <string.h>

#include "tests/differential/describe.h"
#include "tests/differential/host_requests.h"
#include "tests/differential/keys.h"
#include "tests/differential/qualifiers.h"
#include "tests/differential/turns.h"
#include "tests/differential/values.h"
#include "tests/host/must.h"
#include "tests/host/requests.h"

struct target {
    enum target_kind kind;
    pmix_proc_t proc;
    bool is_null, is_remote;
};

struct targets {
    struct target list[2 * MAX_RANKS];
    size_t count;
};

static struct target *add_target(struct targets *targets, enum target_kind kind, const char *nspace,
                                 pmix_rank_t rank)
{
    struct target *target = &targets->list[targets->count++];
    *target = (struct target){.kind = kind};
    PMIX_LOAD_PROCID(&target->proc, nspace, rank);
    return target;
}

static void add_namespace(struct targets *targets, enum role role)
{
    const char *nspace = nspace_of(role);
    for (pmix_rank_t rank = 0; rank < process_count(role); rank++)
        add_target(targets, RANK, nspace, rank)->is_remote = node_of(role, rank) != own_node();
    add_target(targets, WILDCARD, nspace, PMIX_RANK_WILDCARD);
    add_target(targets, ODD, nspace, PMIX_RANK_UNDEF);
    add_target(targets, ODD, nspace, process_count(role));
    if (role != scenario.role)
        return;
    add_target(targets, ODD, nspace, PMIX_RANK_INVALID);
    add_target(targets, ODD, "", 1);
    add_target(targets, ODD, GROUP_NAME, 1);
    add_target(targets, ODD, "NULL", PMIX_RANK_UNDEF)->is_null = true;
}

/* Without OPTIONAL or IMMEDIATE, a server waits for a local rank to publish the key. */
static bool would_wait(const struct target *target, const struct key *key,
                       const struct qualifiers *qualifiers)
{
    if (qualifiers->never_waits || target->kind != RANK || target->is_remote)
        return false;
    bool exists = key->kind == KEY_TYPED || (key->name && strcmp(key->name, "global") == 0);
    return !exists;
}

/* With any store: docs/answers.md lists these. */
static bool crashes_libpmix(const struct target *target, const struct key *key,
                            const struct qualifiers *qualifiers)
{
    unsigned major =
        qualifiers->by_host ? scenario.server_release >> 16 : scenario.own_release >> 16;
    if (major >= 7) /* this does not crash, but mixes up the nodes */
        return !key->name && qualifiers->names_realm && !qualifiers->by_host &&
               strcmp(target->proc.nspace, nspace_of(scenario.role == CHILD ? PARENT : CHILD)) == 0;
    if (major != 5 && major != 6)
        return !key->name && qualifiers->names_realm && !qualifiers->by_host &&
               scenario.own_release < 0x40200;
    bool node_is_known =
        target->kind == RANK && strcmp(target->proc.nspace, scenario.self.nspace) == 0;
    if (key->implies_node && PMIX_RANK_IS_VALID(target->proc.rank) && !node_is_known)
        return true;
    return (!key->name && qualifiers->names_realm) || (key->is_made_up && qualifiers->nonblocking);
}

/* On 6.0, hash gives a qualified value now by itself, and now in an array with its qualifiers. */
static bool is_wrapped(const char *key, const pmix_value_t *value)
{
    return scenario.own_release >> 8 == 0x600 && key && value && strcmp(key, KEY_QUALIFIED) == 0 &&
           value->type == PMIX_DATA_ARRAY;
}

static void describe_answer(const char *key, pmix_status_t status, const pmix_value_t *value)
{
    if (status != PMIX_SUCCESS)
        describe_status(status);
    else if (is_wrapped(key, value))
        describe_value(&((const pmix_info_t *)must_have(value->data.darray->array))->value);
    else if (key)
        describe_value(value);
    else
        describe_list(value);
}

struct pending_get {
    const char *key;
    sem_t answered;
};

static void on_answer(pmix_status_t status, pmix_value_t *value, void *context)
{
    struct pending_get *pending = context;
    describe_answer(pending->key, status, value);
    sem_post(&pending->answered);
}

static void get_nonblocking(const pmix_proc_t *proc, const char *key,
                            const struct qualifiers *qualifiers)
{
    struct pending_get pending = {.key = key};
    sem_init(&pending.answered, 0, 0);
    pmix_status_t status = PMIx_Get_nb(proc, key, qualifiers->count ? qualifiers->info : NULL,
                                       qualifiers->count, on_answer, &pending);
    if (status == PMIX_SUCCESS)
        sem_wait(&pending.answered);
    else
        describe_status(status);
}

static void get(const pmix_proc_t *proc, const char *key, const struct qualifiers *qualifiers)
{
    pmix_value_t storage = {0}, *value = qualifiers->has_storage ? &storage : NULL;
    pmix_status_t status =
        PMIx_Get(proc, key, qualifiers->count ? qualifiers->info : NULL, qualifiers->count, &value);
    describe_answer(key, status, value);
    if (status != PMIX_SUCCESS || !value || qualifiers->borrows)
        return;
    PMIx_Value_destruct(value);
    if (value == &storage)
        fputs("\tin the caller's storage", scenario.transcript);
    else
        free(value);
}

static void ask_host(const pmix_info_t directives[], size_t count, const char *key)
{
    pmix_info_t *results = NULL;
    size_t result_count = 0;
    pmix_status_t status = PMIx_Job_control(NULL, 0, directives, count, &results, &result_count);
    describe_answer(key, status, result_count > 0 ? &results->value : NULL);
    if (results)
        PMIX_INFO_FREE(results, result_count);
}

static void get_on_host(const pmix_proc_t *proc, const char *key,
                        const struct qualifiers *qualifiers)
{
    pmix_info_t directives[2 + MAX_QUALIFIERS] = {
        info_of(LAUNCH_GET, (pmix_value_t){PMIX_PROC, .data.proc = (pmix_proc_t *)proc}),
        info_of("key", (pmix_value_t){PMIX_STRING, .data.string = (char *)key})};
    memcpy(directives + 2, qualifiers->info, qualifiers->count * sizeof *directives);
    ask_host(directives, 2 + qualifiers->count, key);
}

static void begin_get(const pmix_proc_t *proc, const char *key, const char *words)
{
    begin_line("get");
    describe_proc(proc);
    describe_key(key);
    fprintf(scenario.transcript, "\t%s", words);
    fflush(scenario.transcript); /* After a crash or a hang, the last line shows the cause. */
}

static void ask(const struct target *target, const struct key *key, const char *words,
                const struct qualifiers *qualifiers)
{
    /* One buffer for all keys: an answer must not depend on a key's address. */
    static char name[PMIX_MAX_KEYLEN + 2];
    snprintf(name, sizeof name, "%s", key->name ?: "");

    begin_get(&target->proc, key->name, words);
    const pmix_proc_t *proc = target->is_null ? NULL : &target->proc;
    if (qualifiers->by_host)
        get_on_host(&target->proc, key->name, qualifiers);
    else
        (qualifiers->nonblocking ? get_nonblocking : get)(proc, key->name ? name : NULL,
                                                          qualifiers);
    fputc('\n', scenario.transcript);
}

static void survey_block(const struct block *block, const struct targets *targets)
{
    /* A server before 5.0.2 refuses the refresh of a rank on 5 or later, or gives old values. */
    if (scenario.server_release < 0x50002 && scenario.own_release >= 0x50000 &&
        strstr(block->qualifiers, "refresh") != NULL)
        return;
    /* Before 4.2 a rank takes no notice of qualifiers, but its server does. */
    if (scenario.own_release < 0x40200 && strstr(block->qualifiers, "colour") != NULL &&
        (strstr(block->qualifiers, "optional") == NULL ||
         strstr(block->qualifiers, "refresh") != NULL))
        return;
    struct qualifiers qualifiers = qualifiers_parse(block->qualifiers);
    for (const struct target *target = targets->list; target < targets->list + targets->count;
         target++) {
        for (const struct key *key = keys; key < keys + key_count; key++) {
            if (!(block->targets & target->kind) || !(block->keys & key->kind) ||
                would_wait(target, key, &qualifiers) || crashes_libpmix(target, key, &qualifiers))
                continue;
            if (qualifiers.by_host && target->is_null)
                continue;
            if (next_random() % 1000 < block->per_mille * scenario.depth)
                ask(target, key, block->qualifiers, &qualifiers);
        }
    }
}

void survey(const struct block blocks[], size_t count, unsigned roles)
{
    /* PMIx 7's server tells its clients of deletions unasked. This also lets that news arrive. */
    record_registrations();
    struct targets targets = {.count = 0};
    for (enum role role = PARENT; role <= CHILD; role *= 2)
        if (roles & role)
            add_namespace(&targets, role);
    for (size_t i = 0; i < count; i++)
        survey_block(&blocks[i], &targets);
}

void ask_plainly(pmix_proc_t proc, const char *key)
{
    struct qualifiers plain = qualifiers_parse("plain");
    ask(&(struct target){.proc = proc}, &(struct key){.name = key}, "plain", &plain);
}

/* The calls below are written down as gets, with the call's name in place of a key. */
static void resolve_peers(const pmix_proc_t *job, char *node, bool by_host)
{
    char call[64];
    snprintf(call, sizeof call, "peers on %s", node ?: "this node");
    begin_get(job, call, by_host ? "host" : "plain");
    if (by_host) {
        pmix_value_t name = {PMIX_STRING, .data.string = node};
        ask_host((pmix_info_t[]){info_of(LAUNCH_RESOLVE_PEERS, name)}, 1, call);
    } else {
        pmix_data_array_t peers = {.type = PMIX_PROC};
        describe_status(
            PMIx_Resolve_peers(node, job->nspace, (pmix_proc_t **)&peers.array, &peers.size));
        for (size_t i = 0; i < peers.size; i++)
            describe_proc((pmix_proc_t *)peers.array + i);
        free(peers.array);
    }
    fputc('\n', scenario.transcript);
}

static void resolve_nodes(const pmix_proc_t *job, bool by_host)
{
    begin_get(job, "nodes", by_host ? "host" : "plain");
    if (by_host) {
        ask_host((pmix_info_t[]){info_of(LAUNCH_RESOLVE_NODES, flag_value(true))}, 1, "nodes");
    } else {
        char *nodes = NULL;
        describe_status(PMIx_Resolve_nodes(job->nspace, &nodes));
        fprintf(scenario.transcript, "\t%s", nodes ?: "NULL");
        free(nodes);
    }
    fputc('\n', scenario.transcript);
}

void resolve(bool by_host)
{
    static char *const nodes[] = {NULL, "node0", "node1", "node2", "alias1", "nowhere"};
    pmix_proc_t job = proc_of(PARENT, PMIX_RANK_WILDCARD);
    for (size_t i = 0; i < COUNT(nodes); i++)
        if (one_in(2))
            resolve_peers(&job, nodes[i], by_host);
    /* Some servers look for the nodes of an uninitialized namespace. A rank then makes up for that
     * from its own data, which a tool lacks. */
    if (scenario.role != TOOL || !runs_on(0x50007, 0x6ffff))
        resolve_nodes(&job, by_host);
}
