#include "tests/differential/actions.h"

#include <pmix_tool.h>
#include <pmix_version.h>
#include <string.h>

#include "tests/differential/describe.h"
#include "tests/differential/keys.h"
#include "tests/differential/stage.h"
#include "tests/differential/values.h"
#include "tests/host/launch.h"
#include "tests/host/must.h"

#define UNUSED __attribute__((unused))

static bool one_in(unsigned count)
{
    return stage_random() % count == 0;
}

static void end_line(pmix_status_t status)
{
    describe_status(status);
    fputc('\n', stage.transcript);
}

static void record_call(const char *event, pmix_status_t status)
{
    stage_begin_line(event);
    end_line(status);
}

static pmix_proc_t proc_of(enum role role, pmix_rank_t rank)
{
    pmix_proc_t proc;
    PMIX_LOAD_PROCID(&proc, stage_nspace_of(role), rank);
    return proc;
}

static pmix_info_t info_of(const char *key, pmix_value_t value)
{
    pmix_info_t info = {.value = value};
    PMIX_LOAD_KEY(info.key, key);
    return info;
}

static pmix_value_t array_of(pmix_data_array_t *array)
{
    return (pmix_value_t){PMIX_DATA_ARRAY, .data.darray = array};
}

void start(UNUSED unsigned argument)
{
    pmix_proc_t self;
    if (stage.role == TOOL) {
        pid_t server = atoi(must_have(getenv("LAUNCH_SERVER_PID")));
        pmix_info_t info =
            info_of(PMIX_SERVER_PIDINFO, (pmix_value_t){PMIX_PID, .data.pid = server});
        MUST(PMIx_tool_init(&self, &info, 1));
    } else {
        MUST(PMIx_Init(&self, NULL, 0));
    }
    stage_begin_line("start");
    fprintf(stage.transcript, "\t%u\t%d\n", stage_node_of(stage.role, stage.self.rank),
            (int)PMIX_VERSION_MAJOR);
}

static bool maps_a_segment(void)
{
    char line[512];
    bool found = false;
    FILE *maps = must_have(fopen("/proc/self/maps", "re"));
    while (fgets(line, sizeof line, maps))
        found |= strstr(line, "memfd:shmstore") != NULL;
    fclose(maps);
    return found;
}

void finish(UNUSED unsigned argument)
{
    if (stage.role != TOOL)
        printf("%s:%u maps %s segment\n", stage.self.nspace, stage.self.rank,
               maps_a_segment() ? "a" : "no");
    fflush(stdout);
    record_call("finish", stage.role == TOOL ? PMIx_tool_finalize() : PMIx_Finalize(NULL, 0));
}

static void begin_write(const char *event, const pmix_proc_t *owner, const char *key,
                        const char *scope, const pmix_value_t *value)
{
    stage_begin_line(event);
    describe_proc(owner);
    describe_key(key);
    fprintf(stage.transcript, "\t%s", scope);
    describe_value(value);
    describe_value_as_sent(value);
}

static const char *scope_name(pmix_scope_t scope)
{
    static const char *const names[] = {[PMIX_LOCAL] = "local",
                                        [PMIX_REMOTE] = "remote",
                                        [PMIX_GLOBAL] = "global",
                                        [PMIX_INTERNAL] = "internal"};
    return names[scope];
}

static void put(const char *key, pmix_scope_t scope, pmix_value_t value)
{
    begin_write("put", &stage.self, key, scope_name(scope), &value);
    end_line(PMIx_Put(scope, key, &value));
    values_forget();
}

static void put_key(const struct key *key)
{
    pmix_scope_t scope = key->scope ?: PMIX_LOCAL + stage_random() % 4;
    put(key->name, scope, key->kind == KEY_TYPED ? value_make(key->type) : value_make_any());
}

/* Each rank starts at another key, and leaves out some. */
void put_everything(UNUSED unsigned argument)
{
    size_t first = stage_random();
    for (size_t i = 0; i < key_count; i++) {
        const struct key *key = &keys[(first % key_count + i) % key_count];
        if (key->kind == KEY_TYPED ||
            (key->kind == KEY_CHANGING && (strcmp(key->name, "global") == 0 || !one_in(3))))
            put_key(key);
    }
}

void put_changes(UNUSED unsigned argument)
{
    for (const struct key *key = keys; key < keys + key_count; key++)
        if ((key->kind == KEY_CHANGING && one_in(3)) || (key->kind == KEY_TYPED && one_in(10)))
            put_key(key);
}

static void put_qualified(void)
{
    pmix_info_t parts[] = {info_of(KEY_QUALIFIED, value_make_text(10)),
                           info_of(KEY_QUALIFIER, (pmix_value_t){PMIX_UINT32, .data.uint32 = 1})};
    parts[1].flags = PMIX_INFO_QUALIFIER;
    pmix_value_t value = array_of(&(pmix_data_array_t){PMIX_INFO, COUNT(parts), parts});
    begin_write("put", &stage.self, KEY_QUALIFIED, "global", &parts[0].value);
    end_line(PMIx_Put(PMIX_GLOBAL, PMIX_QUALIFIED_VALUE, &value));
}

static bool is_chosen(unsigned topic)
{
    return stage_shared_random(topic) % stage_count(stage.role) == stage.self.rank;
}

/* Only one rank has each of the big values: a server sends all of a rank's data with any reply. */
void put_rarities(UNUSED unsigned argument)
{
    put_qualified();
    if (is_chosen(1))
        put(KEY_OF_ONE_RANK, PMIX_GLOBAL, value_make_text(20));
    if (is_chosen(2))
        put(KEY_HUGE, PMIX_GLOBAL, value_make_bytes((2 << 20) + 1));
    /* Before PMIx 7, hash crashes when it receives a topology a second time. */
    if (is_chosen(3))
        put(KEY_TOPOLOGY, PMIX_VERSION_MAJOR < 7 ? PMIX_INTERNAL : PMIX_GLOBAL,
            value_make_topology());
}

void commit(UNUSED unsigned argument)
{
    record_call("commit", PMIx_Commit());
}

void commit_changes(unsigned argument)
{
    if (one_in(5))
        return;
    put_changes(argument);
    commit(argument);
}

void delete_some(UNUSED unsigned argument)
{
#ifdef PMIX_DEL_GLOBAL
    for (const struct key *key = keys; key < keys + key_count; key++) {
        if (key->kind != KEY_CHANGING || strcmp(key->name, "global") == 0 || !key->scope ||
            !one_in(3))
            continue;
        stage_begin_line("delete");
        describe_proc(&stage.self);
        describe_key(key->name);
        fprintf(stage.transcript, "\t%s", scope_name(key->scope));
        end_line(PMIx_Put(key->scope - PMIX_LOCAL + PMIX_DEL_LOCAL, key->name, NULL));
    }
#endif
}

static void store(pmix_rank_t rank, const char *key, pmix_value_t value)
{
    pmix_proc_t owner = proc_of(stage.role, rank);
    begin_write("store", &owner, key, "internal", &value);
    end_line(PMIx_Store_internal(&owner, key, &value));
    values_forget();
}

/* New keys, and keys that a rank or the host has published. */
void store_privately(UNUSED unsigned argument)
{
    static const char *const of_ranks[] = {KEY_PRIVATE, PMIX_LOCALITY,        "global",   "local",
                                           "remote",    PMIX_LOCALITY_STRING, "host.rank"};
    static const char *const of_job[] = {KEY_PRIVATE, PMIX_MAPBY, PMIX_LOCAL_PEERS, PMIX_WDIR,
                                         PMIX_RM_NAME};
    for (pmix_rank_t rank = 0; rank < stage_count(stage.role); rank++)
        for (size_t i = 0; i < COUNT(of_ranks); i++)
            if (one_in(3))
                store(rank, of_ranks[i], value_make_any());
    for (size_t i = 0; i < COUNT(of_job); i++)
        if (one_in(3))
            store(PMIX_RANK_WILDCARD, of_job[i], value_make_text(8));
}

/* The launcher hands the directives to this node's server, as news about the namespace. */
static void tell_host(pmix_info_t directives[], size_t count)
{
    pmix_info_t *results = NULL;
    size_t result_count = 0;
    record_call("update", PMIx_Job_control(NULL, 0, directives, count, &results, &result_count));
    values_forget();
}

static pmix_info_t host_value(pmix_rank_t rank, const char *key, pmix_scope_t scope,
                              pmix_value_t value)
{
    pmix_proc_t owner = proc_of(stage.role, rank);
    begin_write("host", &owner, key, scope_name(scope), &value);
    end_line(PMIX_SUCCESS);
    return info_of(key, value);
}

/* Fills the first three parts. */
static void fill_rank_data(pmix_info_t parts[], pmix_rank_t rank, pmix_scope_t scope)
{
    parts[0] = info_of(PMIX_RANK, (pmix_value_t){PMIX_PROC_RANK, .data.rank = rank});
    parts[1] = host_value(rank, KEY_ADDED, scope, value_make_text(12));
    parts[2] = host_value(rank, "host.rank", scope, value_make_text(12));
}

void update_ranks(UNUSED unsigned argument)
{
    pmix_info_t parts[3];
    stage_share_sequence();
    fill_rank_data(parts, stage.seed % 2, PMIX_REMOTE);
    pmix_info_t directive =
        info_of(PMIX_PROC_DATA, array_of(&(pmix_data_array_t){PMIX_INFO, COUNT(parts), parts}));
    tell_host(&directive, 1);
}

void register_again(UNUSED unsigned argument)
{
    pmix_info_t parts[4], directives[4];
    pmix_rank_t last = stage_count(PARENT) - 1;
    stage_share_sequence();
    fill_rank_data(parts, last, PMIX_GLOBAL);
    /* Or else hash would move the rank to the first app. */
    parts[3] = host_value(last, PMIX_APPNUM, PMIX_GLOBAL,
                          (pmix_value_t){PMIX_UINT32, .data.uint32 = APP_COUNT - 1});
    directives[0] = info_of(LAUNCH_REGISTER_AGAIN, (pmix_value_t){PMIX_BOOL, .data.flag = true});
    directives[1] = host_value(PMIX_RANK_WILDCARD, KEY_ADDED, PMIX_GLOBAL, value_make_text(12));
    directives[2] = host_value(PMIX_RANK_WILDCARD, "host.job", PMIX_GLOBAL, value_make_text(12));
    directives[3] =
        info_of(PMIX_PROC_DATA, array_of(&(pmix_data_array_t){PMIX_INFO, COUNT(parts), parts}));
    tell_host(directives, COUNT(directives));
}

void spawn(UNUSED unsigned argument)
{
    pmix_nspace_t child;
    pmix_app_t app = {
        .cmd = stage.argv[0], .argv = stage.argv, .maxprocs = CHILD_COUNT / APP_COUNT};
    if (stage.self.rank == 0)
        MUST(PMIx_Spawn(NULL, 0, (pmix_app_t[]){app, app}, APP_COUNT, child));
}

struct members {
    pmix_proc_t procs[MAX_RANKS];
    size_t count;
    bool include_me;
};

/* Never fewer than two: rank 1 and the last. */
static struct members subset(uint64_t choice)
{
    struct members members = {.count = 0};
    uint32_t size = stage_count(PARENT);
    for (pmix_rank_t rank = 0; rank < size; rank++) {
        if (rank != 1 && rank != size - 1 && !(choice >> rank & 1))
            continue;
        members.procs[members.count++] = proc_of(PARENT, rank);
        members.include_me |= rank == stage.self.rank;
    }
    return members;
}

static struct members whole_jobs(unsigned roles)
{
    struct members members = {.include_me = true};
    for (enum role role = PARENT; role <= CHILD; role *= 2)
        if (roles & role)
            members.procs[members.count++] = proc_of(role, PMIX_RANK_WILDCARD);
    return members;
}

static void record_meeting(const char *event, const struct members *members, pmix_status_t status)
{
    stage_begin_line(event);
    describe_status(status);
    for (size_t i = 0; i < members->count; i++)
        describe_proc(&members->procs[i]);
    fputc('\n', stage.transcript);
}

void fence(unsigned roles_and_options)
{
    bool collects = roles_and_options & FENCE_COLLECTS;
    struct members members = roles_and_options & FENCE_SUBSET ? subset(stage_shared_random(0))
                                                              : whole_jobs(roles_and_options);
    pmix_info_t info = info_of(PMIX_COLLECT_DATA, (pmix_value_t){PMIX_BOOL, .data.flag = collects});
    if (members.include_me)
        record_meeting(collects ? "collect" : "fence", &members,
                       PMIx_Fence(members.procs, members.count, &info, 1));
}

void construct_group(UNUSED unsigned argument)
{
    struct members members = subset(stage.seed);
    pmix_info_t info =
        info_of(PMIX_GROUP_ASSIGN_CONTEXT_ID, (pmix_value_t){PMIX_BOOL, .data.flag = true});
    pmix_info_t *results = NULL;
    size_t count = 0;
    if (!members.include_me)
        return;
    record_meeting(
        "group", &members,
        PMIx_Group_construct(GROUP_NAME, members.procs, members.count, &info, 1, &results, &count));
    if (results)
        PMIX_INFO_FREE(results, count);
}

void destruct_group(UNUSED unsigned argument)
{
    /* PMIx 5 asks its host twice to end a group that lies on one node, and then hangs. */
    if (PMIX_VERSION_MAJOR == 5 && stage.nodes == 1)
        return;
    if (subset(stage.seed).include_me)
        record_call("ungroup", PMIx_Group_destruct(GROUP_NAME, NULL, 0));
}

void connect_jobs(UNUSED unsigned argument)
{
    struct members members = whole_jobs(PARENT | CHILD);
    record_call("connect", PMIx_Connect(members.procs, members.count, NULL, 0));
}

void disconnect_jobs(UNUSED unsigned argument)
{
    struct members members = whole_jobs(PARENT | CHILD);
    record_call("disconnect", PMIx_Disconnect(members.procs, members.count, NULL, 0));
}
