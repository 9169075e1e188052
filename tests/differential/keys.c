#include "tests/differential/keys.h"

#include <string.h>

#include "tests/differential/turns.h"
#include "tests/differential/values.h"
#include "tests/host/must.h"

struct key keys[256];
size_t key_count;

static const char *const host_keys[] = {
    /* session */
    PMIX_SESSION_ID, PMIX_UNIV_SIZE, PMIX_CLUSTER_ID, PMIX_RM_NAME, PMIX_RM_VERSION, "host.session",
    /* job */
    PMIX_JOBID, PMIX_JOB_SIZE, PMIX_MAX_PROCS, PMIX_JOB_NUM_APPS, PMIX_NPROC_OFFSET, PMIX_MAPBY,
    PMIX_NODE_MAP, PMIX_PROC_MAP, PMIX_NODE_LIST, PMIX_NUM_NODES, PMIX_PARENT_ID, PMIX_USERID,
    PMIX_NSPACE, PMIX_SERVER_NSPACE, PMIX_SERVER_RANK, PMIX_DEBUG_STOP_IN_INIT, "host.job",
    /* node */
    PMIX_HOSTNAME, PMIX_NODEID, "host.node",
    /* app */
    PMIX_APPNUM, PMIX_APP_SIZE, PMIX_APPLDR, PMIX_APP_ARGV, PMIX_WDIR, PMIX_PSET_NAME, "host.app",
    /* rank */
    PMIX_GLOBAL_RANK, PMIX_APP_RANK, PMIX_LOCAL_RANK, PMIX_NODE_RANK, PMIX_LOCALITY_STRING,
    PMIX_LOCALITY, PMIX_CPUSET, "host.rank", "host.some",
    /* later */ PMIX_GROUP_CONTEXT_ID, KEY_ADDED};

static const char *const node_keys[] = {PMIX_HOSTNAME_ALIASES, PMIX_LOCAL_PEERS, PMIX_LOCAL_SIZE,
                                        PMIX_NODE_SIZE,        PMIX_LOCALLDR,    PMIX_LOCAL_PROCS,
                                        PMIX_AVAIL_PHYS_MEMORY};

/* The last is PMIX_VERSION_NUMERIC, which PMIx 4 lacks. */
static const char *const made_up_keys[] = {PMIX_RANK, PMIX_PROCID, "pmix.vers.num"};

static const char *const other_keys[] = {KEY_OF_ONE_RANK, KEY_HUGE, KEY_TOPOLOGY, KEY_PRIVATE,
                                         "absent",        "globa",  NULL};

static const char *const launchers_keys[] = {
    PMIX_RANKBY,     PMIX_BINDTO,        PMIX_TOPOLOGY_SIGNATURE,
    PMIX_LOCAL_TOPO, PMIX_TMPDIR,        PMIX_NSDIR,
    PMIX_PROCDIR,    PMIX_TDIR_RMCLEAN,  PMIX_HOSTNAME_KEEP_FQDN,
    PMIX_SPAWNED,    PMIX_REINCARNATION, PMIX_ANL_MAP};

const char *const bulk_keys[] = {"bulk0", "bulk1", "bulk2", "bulk3", "bulk4"};

static struct key *add(const char *name, unsigned kind, pmix_scope_t scope)
{
    keys[key_count] = (struct key){.name = name, .kind = kind, .scope = scope};
    return &keys[key_count++];
}

/* Keys of one length differ only in their last character. */
static const char *key_of_length(size_t length, char last)
{
    char *key = must_have(calloc(length + 1, 1));
    memset(key, 'k', length - 1);
    key[length - 1] = last;
    return key;
}

static void add_changing_keys(void)
{
    static const size_t lengths[] = {1, 8, 16, 17, 33, PMIX_MAX_KEYLEN};
    add("global", KEY_CHANGING, PMIX_GLOBAL);
    add("local", KEY_CHANGING, PMIX_LOCAL);
    add("remote", KEY_CHANGING, PMIX_REMOTE);
    add("internal", KEY_CHANGING, PMIX_INTERNAL);
    add("any scope", KEY_CHANGING, PMIX_SCOPE_UNDEF);
    add("cl\xc3\xa9 %s", KEY_CHANGING, PMIX_GLOBAL);
    /* A server on 4.2 fails a commit with a reserved key that it does not know. Its own ranks never
     * send one. */
    if (scenario.server_release >= 0x50000 || scenario.rank_release < 0x50000)
        add("pmix.users", KEY_CHANGING, PMIX_GLOBAL);
    for (size_t i = 0; i < COUNT(lengths); i++) {
        add(key_of_length(lengths[i], 'a'), KEY_CHANGING, i % 2 ? PMIX_GLOBAL : PMIX_LOCAL);
        add(key_of_length(lengths[i], 'b'), KEY_CHANGING, i % 2 ? PMIX_REMOTE : PMIX_GLOBAL);
    }
}

static void mark(unsigned kind, const char *const names[])
{
    for (; *names; names++)
        for (struct key *key = keys; key < keys + key_count; key++)
            if (key->name && strcmp(key->name, *names) == 0)
                key->kind |= kind;
}

#define MARK(kind, ...) mark(kind, (const char *const[]){__VA_ARGS__, NULL})

static void mark_kinds(void)
{
    MARK(KEY_UPDATED | KEY_OF_NEW_NODE, PMIX_NODE_SIZE, PMIX_AVAIL_PHYS_MEMORY, "host.node");
    MARK(KEY_UPDATED, PMIX_APP_SIZE, PMIX_WDIR, PMIX_PSET_NAME, "host.app", PMIX_RM_NAME,
         PMIX_RM_VERSION, "host.session", PMIX_MAPBY, "host.rank", PMIX_NODE_RANK, KEY_ADDED);
    MARK(KEY_OF_SESSION, PMIX_UNIV_SIZE, PMIX_CLUSTER_ID, PMIX_RM_NAME, PMIX_RM_VERSION,
         "host.session", KEY_OF_LATER_JOB);
    MARK(KEY_FROM_MAPS, PMIX_LOCAL_PEERS, PMIX_LOCAL_SIZE, PMIX_LOCALLDR);
    MARK(KEY_OVERFLOWING, "host.rank", "host.job", PMIX_MAPBY, KEY_ADDED, "host.node",
         PMIX_NODE_SIZE, "host.app", PMIX_WDIR, PMIX_UNIV_SIZE, PMIX_RM_NAME, PMIX_RM_VERSION);
    MARK(KEY_OF_SOME_PUTS, "global", "local", "remote");
}

void keys_init(void)
{
    for (size_t type = 0; type < value_type_count; type++)
        if (value_type_suits_server(type))
            add(value_type_name(type), KEY_TYPED, PMIX_GLOBAL)->type = type;
    add_changing_keys();
    for (size_t i = 0; i < COUNT(host_keys); i++)
        add(host_keys[i], KEY_HOST, PMIX_SCOPE_UNDEF);
    for (size_t i = 0; i < COUNT(node_keys); i++)
        add(node_keys[i], KEY_HOST, PMIX_SCOPE_UNDEF)->implies_node = true;
    for (size_t i = 0; i < COUNT(made_up_keys); i++)
        add(made_up_keys[i], KEY_HOST, PMIX_SCOPE_UNDEF)->is_made_up = true;
    for (size_t i = 0; i < COUNT(other_keys); i++)
        add(other_keys[i], KEY_OTHER, PMIX_SCOPE_UNDEF);
    add(key_of_length(PMIX_MAX_KEYLEN + 1, 'a'), KEY_OTHER, PMIX_SCOPE_UNDEF);
    add(KEY_QUALIFIED, KEY_OTHER | KEY_WITH_QUALIFIERS, PMIX_SCOPE_UNDEF);
    if (is_playing("launchers"))
        for (size_t i = 0; i < COUNT(launchers_keys); i++)
            add(launchers_keys[i], KEY_HOST, PMIX_SCOPE_UNDEF);
    if (is_playing("session"))
        add(KEY_OF_LATER_JOB, KEY_HOST, PMIX_SCOPE_UNDEF);
    mark_kinds();
}
