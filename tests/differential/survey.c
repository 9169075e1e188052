#include "tests/differential/survey.h"

#include <pmix_version.h>
#include <semaphore.h>
#include <string.h>

#include "tests/differential/describe.h"
#include "tests/differential/keys.h"
#include "tests/differential/qualifiers.h"
#include "tests/differential/stage.h"
#include "tests/host/must.h"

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

static const struct block reckless_blocks[] = {
    {"immediate scope=local", RANK, KEY_CHANGING, 20},
    {"immediate scope=remote", RANK, KEY_CHANGING, 20},
    {"immediate scope=global", RANK, KEY_CHANGING, 100},
    {"immediate", ODD, KEY_ANY, 20},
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
    const char *nspace = stage_nspace_of(role);
    uint32_t my_node = stage_node_of(stage.role, stage.self.rank);
    for (pmix_rank_t rank = 0; rank < stage_count(role); rank++)
        add_target(targets, RANK, nspace, rank)->is_remote = stage_node_of(role, rank) != my_node;
    add_target(targets, WILDCARD, nspace, PMIX_RANK_WILDCARD);
    add_target(targets, ODD, nspace, PMIX_RANK_UNDEF);
    add_target(targets, ODD, nspace, stage_count(role));
    if (role != stage.role)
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
    if (PMIX_VERSION_MAJOR != 5 && PMIX_VERSION_MAJOR != 6)
        return false;
    bool node_is_known =
        target->kind == RANK && strcmp(target->proc.nspace, stage.self.nspace) == 0;
    if (key->implies_node && PMIX_RANK_IS_VALID(target->proc.rank) && !node_is_known)
        return true;
    return (!key->name && qualifiers->names_realm) || (key->is_made_up && qualifiers->nonblocking);
}

static void describe_answer(const char *key, pmix_status_t status, const pmix_value_t *value)
{
    if (status != PMIX_SUCCESS)
        describe_status(status);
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
        fputs("\tin the caller's storage", stage.transcript);
    else
        free(value);
}

static void ask(const struct target *target, const struct key *key, const char *words,
                const struct qualifiers *qualifiers)
{
    /* One buffer for all keys: an answer must not depend on a key's address. */
    static char name[PMIX_MAX_KEYLEN + 2];
    snprintf(name, sizeof name, "%s", key->name ?: "");

    stage_begin_line("get");
    describe_proc(&target->proc);
    describe_key(key->name);
    fprintf(stage.transcript, "\t%s", words);
    fflush(stage.transcript); /* after a crash or a hang, the last line shows the culprit */
    (qualifiers->nonblocking ? get_nonblocking : get)(target->is_null ? NULL : &target->proc,
                                                      key->name ? name : NULL, qualifiers);
    fputc('\n', stage.transcript);
}

static void survey_block(const struct block *block, const struct targets *targets)
{
    struct qualifiers qualifiers = qualifiers_parse(block->qualifiers);
    for (const struct target *target = targets->list; target < targets->list + targets->count;
         target++) {
        for (const struct key *key = keys; key < keys + key_count; key++) {
            if (!(block->targets & target->kind) || !(block->keys & key->kind) ||
                would_wait(target, key, &qualifiers) || crashes_libpmix(target, key, &qualifiers))
                continue;
            if (stage_random() % 1000 < block->per_mille * stage.depth)
                ask(target, key, block->qualifiers, &qualifiers);
        }
    }
}

/* PMIx 7's server tells its clients of deletions unasked. A round trip lets that news arrive. */
static void catch_up_with_server(void)
{
    pmix_proc_t job;
    pmix_value_t *value;
    PMIX_LOAD_PROCID(&job, PARENT_NSPACE, PMIX_RANK_WILDCARD);
    PMIx_Get(&job, "absent", NULL, 0, &value);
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

void survey_recklessly(unsigned roles)
{
    survey(reckless_blocks, COUNT(reckless_blocks), roles);
}
