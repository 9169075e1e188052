#include "tests/differential/survey.h"

#include <pmix_version.h>
#include <semaphore.h>
#include <string.h>

#include "tests/differential/describe.h"
#include "tests/differential/keys.h"
#include "tests/differential/qualifiers.h"
#include "tests/differential/turns.h"
#include "tests/differential/values.h"
#include "tests/host/must.h"
#include "tests/host/requests.h"

enum target_kind {
    RANK = 1,     /* one that exists */
    WILDCARD = 2, /* the job */
    ODD = 4,      /* UNDEF or INVALID, past the last rank, or in an unknown namespace */
    ANYONE = 7
};

struct target {
    enum target_kind kind;
    pmix_proc_t proc;
    bool is_null, is_remote;
};

/* A block of the matrix. At depth 1, `per_mille` of it is asked. */
struct block {
    const char *qualifiers;
    unsigned targets, keys, per_mille;
};

static const struct block cache_blocks[] = {
    {"optional", RANK, KEY_CHANGING | KEY_OTHER, 500},
    {"optional", ANYONE, KEY_ANY, 100},
    {"optional=bare", ANYONE, KEY_ANY, 10},
    {"optional=required", ANYONE, KEY_ANY, 10},
    {"optional nb", ANYONE, KEY_ANY, 10},
    {"optional timeout unknown", ANYONE, KEY_ANY, 10},
    {"optional static", ANYONE, KEY_ANY, 10},
    {"optional pointer", ANYONE, KEY_ANY, 10},
    {"optional static", RANK | WILDCARD, KEY_ANY, 20},
    {"optional pointer", RANK | WILDCARD, KEY_ANY, 10},
    {"optional scope=local", ANYONE, KEY_ANY, 10},
    {"optional scope=remote", ANYONE, KEY_ANY, 10},
    {"optional scope=global", ANYONE, KEY_ANY, 10},
    {"optional scope=internal", ANYONE, KEY_ANY, 10},
    {"optional colour=1", ANYONE, KEY_OTHER, 100},
    {"optional colour=2", ANYONE, KEY_ANY, 10},
    {"job optional", ANYONE, KEY_HOST | KEY_OTHER, 10},
    {"node optional", ANYONE, KEY_HOST | KEY_OTHER, 20},
    {"node=false optional", ANYONE, KEY_HOST, 10},
    {"node optional hostname=node0", ANYONE, KEY_HOST | KEY_OTHER, 10},
    {"optional hostname=node1 node", ANYONE, KEY_HOST, 10},
    {"node optional hostname=nowhere", ANYONE, KEY_HOST, 10},
    {"optional hostname=node1", ANYONE, KEY_HOST, 10},
    {"node optional nodeid=1", ANYONE, KEY_HOST, 10},
    {"node optional nodeid=99", ANYONE, KEY_HOST, 10},
    {"optional nodeid=0", ANYONE, KEY_HOST, 10},
    {"app optional", ANYONE, KEY_HOST | KEY_OTHER, 20},
    {"app optional appnum=1", ANYONE, KEY_HOST | KEY_OTHER, 10},
    {"app optional appnum=99", ANYONE, KEY_HOST, 10},
    {"optional appnum=0", ANYONE, KEY_HOST, 10},
    {"session optional", ANYONE, KEY_HOST | KEY_OTHER, 20},
    {"optional session", ANYONE, KEY_HOST, 10},
    {"session optional sessionid=ours", ANYONE, KEY_HOST, 10},
    {"session optional sessionid=99", ANYONE, KEY_HOST, 10},
};

static const struct block node_blocks[] = {
    {"immediate", RANK | WILDCARD, KEY_ANY, 20},
    {"immediate static", RANK | WILDCARD, KEY_ANY, 3},
    {"immediate pointer", RANK | WILDCARD, KEY_ANY, 3},
    {"immediate nb", RANK | WILDCARD, KEY_ANY, 5},
    {"immediate colour=1", RANK, KEY_OTHER, 20},
    {"plain", WILDCARD, KEY_HOST | KEY_OTHER, 100},
    {"node immediate hostname=node1", WILDCARD, KEY_HOST, 20},
    {"app immediate appnum=1", WILDCARD, KEY_HOST, 20},
    {"session immediate", WILDCARD, KEY_HOST, 20},
};

static const struct block cluster_blocks[] = {
    {"plain", RANK, KEY_ANY, 20},
    {"nb", RANK, KEY_ANY, 5},
    {"optional=false timeout", RANK, KEY_ANY, 5},
};

static const struct block refreshing_blocks[] = {
    {"refresh", RANK, KEY_CHANGING, 20},
    {"refresh optional", RANK | WILDCARD, KEY_CHANGING, 10},
    {"optional", RANK, KEY_CHANGING, 500},
};

static const struct block odd_blocks[] = {
    {"immediate scope=local", RANK, KEY_CHANGING, 20},
    {"immediate scope=remote", RANK, KEY_CHANGING, 20},
    {"immediate scope=global", RANK, KEY_CHANGING, 100},
    {"immediate", ODD, KEY_ANY, 20},
};

static const struct block brief_blocks[] = {
    {"optional", RANK, KEY_CHANGING, 700},
    {"optional", ANYONE, KEY_ANY, 15},
    {"immediate", RANK | WILDCARD, KEY_CHANGING | KEY_HOST, 5},
    {"plain", RANK, KEY_ANY, 5},
    {"node optional hostname=node1", WILDCARD, KEY_HOST, 100},
    {"app optional", RANK | WILDCARD, KEY_UPDATED, 20},
    {"immediate colour=1", RANK, KEY_WITH_QUALIFIERS, 200},
};

static const struct block plain_blocks[] = {
    {"optional", RANK, KEY_CHANGING, 1000},
    {"optional", RANK | WILDCARD, KEY_TYPED | KEY_HOST, 150},
    {"plain", RANK, KEY_CHANGING | KEY_TYPED, 100},
    {"node optional hostname=node1", WILDCARD, KEY_HOST, 100},
    {"app optional", WILDCARD, KEY_HOST, 100},
};

/* No put is refreshed here, so that a refresh of another key cannot be made up for. */
static const struct block registered_refresh_blocks[] = {
    {"refresh immediate", RANK, KEY_HOST, 30},
    {"refresh optional", RANK | WILDCARD, KEY_HOST, 10},
    {"refresh optional node hostname=node1", RANK | WILDCARD, KEY_UPDATED, 30},
    {"refresh optional app", RANK | WILDCARD, KEY_UPDATED, 30},
    {"refresh optional session", RANK | WILDCARD, KEY_UPDATED, 30},
};

static const struct block qualified_blocks[] = {
    {"optional", RANK, KEY_WITH_QUALIFIERS, 500},
    {"optional colour=1", ANYONE, KEY_WITH_QUALIFIERS, 500},
    {"optional colour=2", RANK, KEY_WITH_QUALIFIERS, 500},
    {"optional shape=2", RANK, KEY_WITH_QUALIFIERS, 500},
    {"colour=2 optional shape=1", RANK, KEY_WITH_QUALIFIERS, 500},
    {"shape=1 colour=2 optional nb", RANK, KEY_WITH_QUALIFIERS, 500},
    {"shape=1 colour=1 optional", RANK, KEY_WITH_QUALIFIERS, 500},
    {"immediate shape=2 colour=1 size=big", RANK, KEY_WITH_QUALIFIERS, 300},
    {"immediate colour=2 shape=2", RANK, KEY_WITH_QUALIFIERS, 300},
    {"optional", RANK, KEY_OTHER, 200},
};

static const struct block qualified_refresh_blocks[] = {
    {"refresh immediate colour=2", RANK, KEY_WITH_QUALIFIERS, 300},
    {"refresh optional shape=2 colour=1", RANK, KEY_WITH_QUALIFIERS, 300},
};

static const struct block update_blocks[] = {
    {"optional", ANYONE, KEY_UPDATED, 500},
    {"immediate", RANK | WILDCARD, KEY_UPDATED, 50},
    {"node optional", RANK | WILDCARD, KEY_UPDATED, 200},
    {"node optional hostname=node0", WILDCARD, KEY_UPDATED, 1000},
    {"node optional hostname=node1", WILDCARD, KEY_UPDATED, 1000},
    {"node optional hostname=node9", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"node optional nodeid=1", WILDCARD, KEY_UPDATED, 1000},
    {"node optional nodeid=9", WILDCARD, KEY_OF_NEW_NODE, 1000},
    {"app optional", RANK | WILDCARD, KEY_UPDATED, 200},
    {"app optional appnum=1", WILDCARD, KEY_UPDATED, 1000},
    {"session optional", WILDCARD, KEY_UPDATED, 1000},
    {"app optional unknown appnum=1", WILDCARD, KEY_UPDATED, 300},
    {"session optional unknown", WILDCARD, KEY_UPDATED, 300},
};

static const struct block registration_blocks[] = {
    {"optional", RANK | WILDCARD, KEY_HOST, 150},
    {"optional", ANYONE, KEY_HOST | KEY_OTHER, 10},
    {"immediate", RANK | WILDCARD, KEY_HOST, 5},
    {"node optional", RANK, KEY_HOST, 10},
    {"app optional", RANK, KEY_HOST, 10},
    {"node optional hostname=node1", WILDCARD, KEY_HOST, 200},
    {"node optional hostname=node2", WILDCARD, KEY_HOST, 200},
    {"node optional hostname=alias1", WILDCARD, KEY_HOST, 200},
    {"node optional hostname=other2", WILDCARD, KEY_HOST, 200},
    {"node optional nodeid=1", WILDCARD, KEY_HOST, 200},
    {"node optional nodeid=3", WILDCARD, KEY_HOST, 200},
};

static const struct block host_blocks[] = {
    {"host optional", RANK | WILDCARD, KEY_HOST, 25},
    {"host optional", ANYONE, KEY_HOST | KEY_OTHER, 5},
    {"host optional", RANK, KEY_CHANGING, 10},
    {"host optional colour=1", RANK, KEY_WITH_QUALIFIERS, 500},
    {"host optional shape=2 colour=1", RANK, KEY_WITH_QUALIFIERS, 500},
    {"host node optional", RANK, KEY_HOST, 5},
    {"host app optional", RANK, KEY_HOST, 5},
    {"host node optional hostname=node1", WILDCARD, KEY_HOST, 60},
    {"host node optional hostname=other2", WILDCARD, KEY_HOST, 60},
    {"host node optional nodeid=3", WILDCARD, KEY_HOST, 60},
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
    unsigned major = qualifiers->by_host ? scenario.server_release >> 16 : PMIX_VERSION_MAJOR;
    if (major >= 7) /* this does not crash, but mixes up the nodes */
        return !key->name && qualifiers->names_realm && !qualifiers->by_host &&
               strcmp(target->proc.nspace, nspace_of(scenario.role == CHILD ? PARENT : CHILD)) == 0;
    if (major != 5 && major != 6)
        return false;
    bool node_is_known =
        target->kind == RANK && strcmp(target->proc.nspace, scenario.self.nspace) == 0;
    if (key->implies_node && PMIX_RANK_IS_VALID(target->proc.rank) && !node_is_known)
        return true;
    return (!key->name && qualifiers->names_realm) || (key->is_made_up && qualifiers->nonblocking);
}

/* On 6.0, hash gives a qualified value now by itself, and now in an array with its qualifiers. */
static bool is_wrapped(const char *key, const pmix_value_t *value)
{
    return PMIX_VERSION_MAJOR == 6 && PMIX_VERSION_MINOR == 0 && key && value &&
           strcmp(key, KEY_QUALIFIED) == 0 && value->type == PMIX_DATA_ARRAY;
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
    if (scenario.server_release < 0x50002 && PMIX_VERSION_MAJOR >= 5 &&
        strstr(block->qualifiers, "refresh") != NULL)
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

/* PMIx 7's server tells its clients of deletions unasked. A round trip lets that news arrive. */
static void catch_up_with_server(void)
{
    pmix_info_t nothing = info_of(LAUNCH_NOTHING, flag_value(true)), *results = NULL;
    size_t count = 0;
    PMIx_Job_control(NULL, 0, &nothing, 1, &results, &count);
    if (results)
        PMIX_INFO_FREE(results, count);
}

static void survey(const struct block blocks[], size_t count, unsigned roles)
{
    catch_up_with_server();
    struct targets targets = {.count = 0};
    for (enum role role = PARENT; role <= CHILD; role *= 2)
        if (roles & role)
            add_namespace(&targets, role);
    for (size_t i = 0; i < count; i++)
        survey_block(&blocks[i], &targets);
}

void survey_cache(unsigned roles)
{
    survey(cache_blocks, COUNT(cache_blocks), roles);
}

void survey_node(unsigned roles)
{
    survey_cache(roles);
    survey(node_blocks, COUNT(node_blocks), roles);
}

void survey_cluster(unsigned roles)
{
    survey_node(roles);
    survey(cluster_blocks, COUNT(cluster_blocks), roles);
}

void survey_refreshing(unsigned roles)
{
    survey(refreshing_blocks, COUNT(refreshing_blocks), roles);
}

void survey_odd_requests(unsigned roles)
{
    survey(odd_blocks, COUNT(odd_blocks), roles);
}

void survey_briefly(unsigned roles)
{
    survey(brief_blocks, COUNT(brief_blocks), roles);
}

void survey_plainly(unsigned roles)
{
    survey(plain_blocks, COUNT(plain_blocks), roles);
}

void survey_refreshing_registered_keys(unsigned roles)
{
    survey(registered_refresh_blocks, COUNT(registered_refresh_blocks), roles);
}

void survey_qualified(unsigned roles)
{
    survey(qualified_blocks, COUNT(qualified_blocks), roles);
}

void survey_refreshing_qualified(unsigned roles)
{
    survey(qualified_refresh_blocks, COUNT(qualified_refresh_blocks), roles);
    survey_qualified(roles);
}

void survey_updates(unsigned roles)
{
    survey(update_blocks, COUNT(update_blocks), roles);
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

static void resolve(bool by_host)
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

void survey_registration(unsigned roles)
{
    survey(registration_blocks, COUNT(registration_blocks), roles);
    resolve(false);
}

void survey_host(unsigned roles)
{
    survey(host_blocks, COUNT(host_blocks), roles);
    resolve(true);
}

void fetch_bulk(unsigned number)
{
    struct qualifiers plain = qualifiers_parse("plain");
    uint32_t size = process_count(PARENT), first = next_random() % size;
    for (uint32_t i = 0; i < size; i++)
        ask(&(struct target){.proc = proc_of(PARENT, (first + i) % size)},
            &(struct key){.name = bulk_keys[number]}, "plain", &plain);
}

void survey_other_job(unsigned roles)
{
    struct qualifiers plain = qualifiers_parse("plain");
    enum role other = roles & ~scenario.role;
    for (pmix_rank_t rank = 0; rank < process_count(other); rank++)
        ask(&(struct target){.proc = proc_of(other, rank)},
            &(struct key){.name = KEY_FOR_OTHER_JOB}, "plain", &plain);
}
