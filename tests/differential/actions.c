#include "tests/differential/actions.h"

#include <limits.h>
#include <pmix_tool.h>
#include <string.h>

#include "tests/differential/describe.h"
#include "tests/differential/host_requests.h"
#include "tests/differential/keys.h"
#include "tests/differential/qualifiers.h"
#include "tests/differential/turns.h"
#include "tests/differential/values.h"
#include "tests/host/must.h"

static bool started;

bool is_started(void)
{
    return started;
}

void start(UNUSED unsigned argument)
{
    pmix_proc_t self;
    if (scenario.role == TOOL) {
        pid_t server = atoi(must_have(getenv("LAUNCH_SERVER_PID")));
        pmix_info_t info =
            info_of(PMIX_SERVER_PIDINFO, (pmix_value_t){PMIX_PID, .data.pid = server});
        MUST(PMIx_tool_init(&self, &info, 1));
    } else {
        MUST(PMIx_Init(&self, NULL, 0));
    }
    started = true;
    begin_line("start");
    fprintf(scenario.transcript, "\t%u\t%u.%u\t%u\n", own_node(), scenario.own_release >> 16,
            scenario.own_release >> 8 & 0xff, scenario.server_release >> 16);
    record_registrations();
}

void finish(UNUSED unsigned argument)
{
    static bool has_finalized;
    started = false;
    /* On any store, 5.0.11 crashes in a process's second PMIx_Finalize. */
    if (has_finalized && scenario.own_release == 0x5000b)
        return;
    has_finalized = true;
    record_call("finish", scenario.role == TOOL ? PMIx_tool_finalize() : PMIx_Finalize(NULL, 0));
}

static void put(const char *key, pmix_scope_t scope, pmix_value_t value)
{
    begin_write("put", &scenario.self, key, scope, &value);
    end_line(PMIx_Put(scope, key, &value));
    values_forget();
}

static void put_key(const struct key *key)
{
    pmix_scope_t scope = key->scope ?: PMIX_LOCAL + next_random() % 4;
    put(key->name, scope, key->kind == KEY_TYPED ? value_make(key->type) : value_make_any());
}

/* Each rank starts at another key, and leaves out some. */
void put_everything(UNUSED unsigned argument)
{
    size_t first = next_random();
    for (size_t i = 0; i < key_count; i++) {
        const struct key *key = &keys[(first % key_count + i) % key_count];
        if (key->kind == KEY_TYPED ||
            (key->kind & KEY_CHANGING && (strcmp(key->name, "global") == 0 || !one_in(3))))
            put_key(key);
    }
}

void put_changes(UNUSED unsigned argument)
{
    for (const struct key *key = keys; key < keys + key_count; key++)
        if ((key->kind & KEY_CHANGING && one_in(3)) || (key->kind == KEY_TYPED && one_in(10)))
            put_key(key);
}

static void put_with_qualifiers(const char *words, pmix_value_t value)
{
    char name[64];
    if (scenario.rank_release < 0x40200) /* it knows no qualifiers */
        return;
    struct qualifiers qualifiers = qualifiers_parse(words);
    pmix_info_t parts[1 + MAX_QUALIFIERS] = {info_of(KEY_QUALIFIED, value)};
    memcpy(parts + 1, qualifiers.info, qualifiers.count * sizeof *parts);
    snprintf(name, sizeof name, KEY_QUALIFIED "{%s}", words);
    begin_write("put", &scenario.self, name, PMIX_GLOBAL, &parts[0].value);
    end_line(PMIx_Put(PMIX_GLOBAL, PMIX_QUALIFIED_VALUE, &INFO_ARRAY(parts, 1 + qualifiers.count)));
    values_forget();
}

/* A put replaces the first value that has all of its qualifiers. A restarted rank has forgotten
 * which that is, and PMIx 7 mixes such values up between commits. Both get disjoint sets: none is
 * part of another. */
void put_qualified(unsigned disjoint)
{
    static const char *const choices[] = {
        "colour=2 shape=1",          "shape=1 colour=2", "size=big shape=2 colour=1",
        "colour=1 size=big shape=2", "colour=1",         "colour=2",
        "shape=2 colour=2"};
    disjoint |= runs_on(0x70000, UINT_MAX);
    for (size_t i = 0; i < 4; i++)
        put_with_qualifiers(choices[next_random() % (disjoint ? 4 : COUNT(choices))],
                            value_make_text(10));
    if (one_in(3))
        put(KEY_QUALIFIED, PMIX_GLOBAL, value_make_text(10));
}

void put_for_other_job(unsigned argument)
{
    put(KEY_FOR_OTHER_JOB, PMIX_GLOBAL, value_make_text(10));
    commit(argument);
}

static bool is_chosen(unsigned topic)
{
    return shared_random(topic) % process_count(scenario.role) == scenario.self.rank;
}

/* Only one rank has each of the big values: a server sends all of a rank's data with any reply. */
void put_rarities(unsigned argument)
{
    put_qualified(argument);
    if (is_chosen(1))
        put(KEY_OF_ONE_RANK, PMIX_GLOBAL, value_make_text(20));
    if (is_chosen(2))
        put(KEY_HUGE, PMIX_GLOBAL, value_make_bytes((2 << 20) + 1));
    /* Before PMIx 7, hash crashes when it receives a topology a second time. */
    if (is_chosen(3) && scenario.rank_release >= 0x40100)
        put(KEY_TOPOLOGY, runs_on(0, 0x6ffff) ? PMIX_INTERNAL : PMIX_GLOBAL, value_make_topology());
}

void commit(UNUSED unsigned argument)
{
    record_call("commit", PMIx_Commit());
}

/* With or without shmstore, ds21 loses values once a key has been overwritten with another size. */
void commit_same_sizes(unsigned argument)
{
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (key->kind & KEY_CHANGING && key->scope &&
            (strcmp(key->name, "global") == 0 || one_in(2)))
            put(key->name, key->scope, value_make_bytes(80));
    commit(argument);
}

/* So a rank's values reach the server before the next rank connects. */
void start_and_commit(unsigned argument)
{
    start(argument);
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (key->kind == KEY_TYPED && strcmp(key->name, "cpuset") != 0) /* shmem3 crashes on it */
            put_key(key);
    commit_same_sizes(argument);
}

void commit_changes(unsigned argument)
{
    if (one_in(5))
        return;
    put_changes(argument);
    commit(argument);
}

/* Makes the segment grow by a like amount at each of several steps. */
void commit_bulk(unsigned number)
{
    put(bulk_keys[number], PMIX_GLOBAL, value_make_bytes(BULK_SIZE));
    commit(number);
}

/* Few and small, so that the segment stays far from max_size. */
void put_some(UNUSED unsigned argument)
{
    put("global", PMIX_GLOBAL, value_make_text(10));
    put("local", PMIX_LOCAL, value_make_text(10));
    put("remote", PMIX_REMOTE, value_make_text(10));
    put_with_qualifiers("colour=1", value_make_text(10));
}

/* With PMIX_REMOTE, the value reaches no segment until a fence or a direct modex carries it. */
void commit_large(unsigned scope)
{
    put(scope == PMIX_REMOTE ? "remote" : "global", scope, value_make_bytes(LARGE_SIZE));
    commit(scope);
}

void commit_large_qualified(unsigned argument)
{
    put_with_qualifiers("colour=1", value_make_bytes(LARGE_SIZE));
    if (runs_on(0, 0x4ffff)) /* It delivers no qualified put, so a plain one must stand in. */
        put("global", PMIX_GLOBAL, value_make_bytes(LARGE_SIZE));
    commit(argument);
}

void delete_some(UNUSED unsigned argument)
{
#ifdef PMIX_DEL_GLOBAL
    for (const struct key *key = keys; key < keys + key_count; key++) {
        if (!(key->kind & KEY_CHANGING) || strcmp(key->name, "global") == 0 || !key->scope ||
            !one_in(3))
            continue;
        begin_line("delete");
        describe_proc(&scenario.self);
        describe_key(key->name);
        describe_scope(key->scope);
        end_line(PMIx_Put(key->scope - PMIX_LOCAL + PMIX_DEL_LOCAL, key->name, NULL));
    }
#endif
}

static void store(pmix_rank_t rank, const char *key, pmix_value_t value)
{
    pmix_proc_t owner = proc_of(scenario.role, rank);
    begin_write("store", &owner, key, PMIX_INTERNAL, &value);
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
    for (pmix_rank_t rank = 0; rank < process_count(scenario.role); rank++)
        for (size_t i = 0; i < COUNT(of_ranks); i++)
            if (one_in(3))
                store(rank, of_ranks[i], value_make_any());
    for (size_t i = 0; i < COUNT(of_job); i++)
        if (one_in(3))
            store(PMIX_RANK_WILDCARD, of_job[i], value_make_text(8));
}

void spawn(UNUSED unsigned argument)
{
    pmix_nspace_t child;
    char script[PATH_MAX];
    snprintf(script, sizeof script, "%s/start", scenario.folder);
    pmix_app_t app = {
        .cmd = "sh", .argv = (char *[]){"sh", script, NULL}, .maxprocs = CHILD_COUNT / APP_COUNT};
    pmix_rank_t spawner = 0;
    while (node_of(PARENT, spawner) != 0) /* CHILD_NSPACE names that node */
        spawner++;
    if (scenario.self.rank == spawner)
        MUST(PMIx_Spawn(NULL, 0, (pmix_app_t[]){app, app}, APP_COUNT, child));
}
