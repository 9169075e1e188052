#include <err.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "adapter/codec.h"
#include "adapter/published.h"
#include "common/text.h"
#include "tools/child.h"
#include "tools/commands.h"
#include "tools/confine.h"
#include "tools/servers.h"
#include "tools/value.h"

#define ALL_RANKS UINT32_MAX

static const struct {
    const char *realm;
    const char *scope; /* in a rank's tables */
} table_names[] = {
    [TABLE_JOB] = {"job", NULL},         [TABLE_SESSION] = {"session", NULL},
    [TABLE_APP] = {"app", NULL},         [TABLE_NODE] = {"node", NULL},
    [TABLE_RANK] = {"rank", "info"},     [TABLE_LOCAL] = {"rank", "local"},
    [TABLE_REMOTE] = {"rank", "remote"},
};

struct dump {
    const char *realm; /* NULL for all */
    uint32_t rank;
    const char *key;          /* NULL for all */
    struct json_stream *json; /* NULL for text */

    unsigned servers; /* that have the namespace */
    struct replica replica;

    struct ds_segment segment;
    const char *obstacle; /* to unpacking */
    bool met_obstacle;
    uint64_t printed;
};

static bool has_rows(unsigned table)
{
    return table != TABLE_JOB && table != TABLE_SESSION;
}

static uint32_t number_of_row(const struct dump *dump, const struct ds_entry *entry)
{
    return entry->table == TABLE_APP ? app_in_row(dump->segment, entry->row) : entry->row;
}

/* A node's name, without its NUL. */
static bool find_hostname(const struct dump *dump, const struct ds_entry *entry,
                          struct ds_bytes *name)
{
    const char *text;
    return entry->table == TABLE_NODE &&
           ds_lookup(dump->segment, TABLE_INDEX, INDEX_FIRST_NODE + entry->row, PMIX_HOSTNAME,
                     name) == DS_FOUND &&
           decode_text(*name, &text) && name->size--;
}

static void print_entry(const struct dump *dump, const struct ds_entry *entry)
{
    struct ds_bytes hostname;
    printf("%s ", table_names[entry->table].realm);
    if (find_hostname(dump, entry, &hostname))
        text_print_quoted(stdout, hostname.data, hostname.size);
    else if (has_rows(entry->table))
        printf("%u", number_of_row(dump, entry));
    if (table_names[entry->table].scope)
        printf(" %s", table_names[entry->table].scope);
    fputs(has_rows(entry->table) ? " " : "", stdout);
    text_print_quoted(stdout, entry->key.text, entry->key.length);
    fputs(" = ", stdout);
    value_print(stdout, entry->value, !dump->obstacle);
    putchar('\n');
}

static void write_entry(const struct dump *dump, const struct ds_entry *entry)
{
    json_object *json = json_new_object();
    struct ds_bytes hostname;
    json_set(json, "realm", json_string(table_names[entry->table].realm));
    if (has_rows(entry->table))
        json_set(json, table_names[entry->table].realm, json_uint(number_of_row(dump, entry)));
    if (find_hostname(dump, entry, &hostname))
        json_set(json, "hostname", json_string_n(hostname.data, hostname.size));
    if (table_names[entry->table].scope)
        json_set(json, "scope", json_string(table_names[entry->table].scope));
    json_set(json, "key", json_string_n(entry->key.text, entry->key.length));
    value_write(json, entry->value, !dump->obstacle);
    json_stream_append(dump->json, json);
}

static bool show_entry(const struct ds_entry *entry, void *context)
{
    struct dump *dump = context;
    if (dump->key && (strlen(dump->key) != entry->key.length ||
                      memcmp(dump->key, entry->key.text, entry->key.length) != 0))
        return true;
    if (dump->json)
        write_entry(dump, entry);
    else
        print_entry(dump, entry);
    dump->printed++;
    dump->met_obstacle |= dump->obstacle && (entry->value.tag & TAG_PACKED);
    return !ferror(stdout);
}

static bool is_wanted(const struct dump *dump, enum table table)
{
    return !dump->realm || strcmp(dump->realm, table_names[table].realm) == 0;
}

static bool show_rank(struct dump *dump, uint32_t rank)
{
    return walk_row(dump->segment, TABLE_RANK, rank, show_entry, dump) &&
           walk_row(dump->segment, TABLE_LOCAL, rank, show_entry, dump) &&
           walk_row(dump->segment, TABLE_REMOTE, rank, show_entry, dump);
}

static bool show_all(struct dump *dump)
{
    if (dump->rank != ALL_RANKS)
        return show_rank(dump, dump->rank);
    for (enum table table = TABLE_JOB; table <= TABLE_NODE; table++)
        if (is_wanted(dump, table) && !walk_table(dump->segment, table, show_entry, dump))
            return false;

    uint32_t ranks = 1;
    for (enum table table = TABLE_REMOTE; table <= TABLE_RANK; table++)
        ranks = MAX(ranks, row_limit(dump->segment, table));
    for (uint32_t rank = 0; is_wanted(dump, TABLE_RANK) && rank < ranks; rank++)
        if (!show_rank(dump, rank))
            return false;
    return true;
}

static int dump_confined(const void *argument)
{
    struct dump dump = *(const struct dump *)argument;
    dump.segment = replica_readable(&dump.replica);
    dump.obstacle = confine_for_decoding(dump.replica.server.uid);

    bool intact = show_all(&dump);
    if (dump.json)
        json_stream_close(dump.json);
    if (finish_output(EXIT_SUCCESS) != EXIT_SUCCESS)
        return EXIT_FAILURE;

    if (dump.met_obstacle)
        warnx("some values are not decoded, because %s", dump.obstacle);
    if (!intact)
        replica_report_fault(&dump.replica, "its segment is corrupt");
    else if (dump.printed == 0)
        warnx("this node has no such value");
    return intact && dump.printed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void name_rival(const struct replica *replica)
{
    replica_report_fault(replica, "it has a namespace of that name");
}

static bool note_server(const struct replica *replica, void *context)
{
    struct dump *dump = context;
    if (dump->servers == 1)
        name_rival(&dump->replica);
    if (dump->servers++ > 0)
        name_rival(replica);
    dump->replica = *replica;
    return true;
}

static void choose_owner(struct dump *dump, const char *word)
{
    if (strcasecmp(word, "all") == 0)
        return;
    for (enum table table = TABLE_JOB; table <= TABLE_NODE; table++)
        if (strcasecmp(word, table_names[table].realm) == 0)
            dump->realm = table_names[table].realm;
    if (!dump->realm)
        dump->rank = parse_number(word, 0, PMIX_RANK_VALID,
                                  "a rank, or one of job, node, app, session and all");
}

int command_dump(const struct invocation *invocation)
{
    const char *nspace = invocation->operands[0];
    struct json_stream json = {.out = stdout};
    struct dump dump = {.rank = ALL_RANKS, .json = invocation->json ? &json : NULL};
    if (invocation->count > 1)
        choose_owner(&dump, invocation->operands[1]);
    if (invocation->count > 2)
        dump.key = invocation->operands[2];

    /* Trouble with another server is reported, but is no reason to fail. */
    servers_search(invocation, nspace, note_server, &dump);
    if (dump.servers > 1)
        errx(EXIT_FAILURE, "choose one of these servers with --server PID");
    struct replica found = dump.replica;
    if (dump.servers == 0 || !replica_open_another(&found, 0, &dump.replica))
        errx(EXIT_FAILURE, "this node has no namespace '%s' that you may see: try shmstore ls",
             nspace);

    int status = child_run(dump_confined, &dump);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (WTERMSIG(status) != SIGPIPE)
        warnx("the process that decodes the values %s", child_ending(status));
    return EXIT_FAILURE;
}
