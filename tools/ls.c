#include <err.h>
#include <inttypes.h>
#include <pwd.h>
#include <sys/param.h>

#include "adapter/fallback.h"
#include "adapter/published.h"
#include "common/json.h"
#include "common/text.h"
#include "dstore/replica.h"
#include "tools/commands.h"
#include "tools/page_counts.h"
#include "tools/servers.h"

struct statistics {
    struct ds_segment segment;
    unsigned char *keys_seen; /* a bit for each unit of the segment */
    uint32_t ranks, local_ranks, attached, fallbacks[FALLBACK_CAUSES];
    uint64_t keys, values, live, dead;
    unsigned replicas;
    struct page_counts page_counts;
};

struct listing {
    struct json_stream *json; /* NULL for a table */
    bool has_heading;
};

static bool count_entry(const struct ds_entry *entry, void *context)
{
    struct statistics *stats = context;
    size_t unit = (entry->key.text - (const char *)stats->segment.header) / DS_UNIT;
    stats->keys += !isset(stats->keys_seen, unit);
    setbit(stats->keys_seen, unit);
    stats->values++;
    return true;
}

static bool count_entries(struct statistics *stats)
{
    stats->keys_seen = calloc(stats->segment.size / DS_UNIT / NBBY + 1, 1);
    bool ok = stats->keys_seen != NULL;
    for (unsigned table = 0; table < TABLE_INDEX; table++) {
        uint32_t rows = MAX(1, row_limit(stats->segment, table));
        for (uint32_t row = 0; ok && row < rows; row++)
            ok = !servers_out_of_time() && walk_row(stats->segment, table, row, count_entry, stats);
    }
    free(stats->keys_seen);
    return ok;
}

/* The server publishes these counts when it is asked for the segment. */
static void read_rank_counts(struct statistics *stats)
{
    find_number(stats->segment, TABLE_JOB, 0, PMIX_JOB_SIZE, &stats->ranks);
    find_number(stats->segment, TABLE_INDEX, INDEX_COUNTS, COUNT_OF_LOCAL_RANKS,
                &stats->local_ranks);
    find_number(stats->segment, TABLE_INDEX, INDEX_COUNTS, COUNT_OF_ATTACHED, &stats->attached);
    for (int cause = 0; cause < FALLBACK_CAUSES; cause++)
        find_number(stats->segment, TABLE_INDEX, INDEX_COUNTS, fallback_causes[cause].name,
                    &stats->fallbacks[cause]);
}

static void count_pages(const struct replica *first, struct statistics *stats)
{
    struct replica other;
    count_pages_by_node(&stats->page_counts, first->fd, first->segment);
    for (stats->replicas = 1; stats->replicas < DS_MAX_REPLICAS && !servers_out_of_time() &&
                              replica_open_another(first, stats->replicas, &other);
         stats->replicas++) {
        count_pages_by_node(&stats->page_counts, other.fd, other.segment);
        replica_close(&other);
    }
}

static void print_size(uint64_t bytes)
{
    const char *unit = "KMG";
    double size = (double)bytes / 1024;
    for (; size >= 1000 && unit[1]; unit++)
        size /= 1024;
    printf(" %7.1f%c", size, *unit);
}

static void print_fallbacks(const struct statistics *stats)
{
    for (int cause = 0; cause < FALLBACK_CAUSES; cause++)
        if (stats->fallbacks[cause])
            printf("  %u of its local ranks have no segment: %s\n", stats->fallbacks[cause],
                   fallback_causes[cause].name);
}

static void print_row(const struct replica *replica, const struct statistics *stats)
{
    char *nspace = text_escape(replica->nspace, strlen(replica->nspace));
    const struct passwd *user = getpwuid(replica->server.uid);
    printf("%-24s %7d ", nspace, replica->server.pid);
    free(nspace);
    if (user)
        printf("%-8s", user->pw_name);
    else
        printf("%-8u", replica->server.uid);
    printf(" %7u %5u %8u %6" PRIu64 " %8" PRIu64, stats->ranks, stats->local_ranks, stats->attached,
           stats->keys, stats->values);
    print_size(stats->live);
    print_size(stats->dead);
    printf(" %6u ", stats->replicas);
    for (int node = 0; node < MAX_NUMA_NODES; node++)
        if (stats->page_counts.on_node[node])
            printf(" N%d=%" PRIu64, node, stats->page_counts.on_node[node]);
    if (stats->page_counts.unknown)
        printf(" unknown=%" PRIu64, stats->page_counts.unknown);
    putchar('\n');
    print_fallbacks(stats);
}

static void write_row(struct json_stream *stream, const struct replica *replica,
                      const struct statistics *stats)
{
    json_object *json = json_new_object();
    json_set(json, "nspace", json_string(replica->nspace));
    json_set(json, "server_pid", json_int(replica->server.pid));
    json_set(json, "server_uid", json_uint(replica->server.uid));
    json_set(json, "ranks", json_uint(stats->ranks));
    json_set(json, "local_ranks", json_uint(stats->local_ranks));
    json_set(json, "attached", json_uint(stats->attached));
    json_object *fallbacks = json_set(json, "fallbacks", json_new_object());
    for (int cause = 0; cause < FALLBACK_CAUSES; cause++)
        if (stats->fallbacks[cause])
            json_set(fallbacks, fallback_causes[cause].name, json_uint(stats->fallbacks[cause]));
    json_set(json, "keys", json_uint(stats->keys));
    json_set(json, "values", json_uint(stats->values));
    json_set(json, "live_bytes", json_uint(stats->live));
    json_set(json, "dead_bytes", json_uint(stats->dead));
    json_set(json, "generation", json_uint(replica->segment.header->generation));
    json_set(json, "copies", json_uint(stats->replicas));
    json_object *pages = json_set(json, "pages", json_new_object());
    for (int node = 0; node < MAX_NUMA_NODES; node++) {
        char name[16];
        snprintf(name, sizeof(name), "%d", node);
        if (stats->page_counts.on_node[node])
            json_set(pages, name, json_uint(stats->page_counts.on_node[node]));
    }
    if (stats->page_counts.unknown)
        json_set(pages, "unknown", json_uint(stats->page_counts.unknown));
    json_stream_append(stream, json);
}

static bool list_namespace(const struct replica *replica, void *context)
{
    struct listing *listing = context;
    struct statistics stats = {.segment = replica_readable(replica)};
    if (!count_entries(&stats))
        return !servers_out_of_time() && replica_report_fault(replica, "its segment is corrupt");
    read_rank_counts(&stats);
    stats.dead = stats.segment.header->dead;
    uint64_t used = stats.segment.header->used;
    stats.live = used - MIN(used, stats.dead);
    count_pages(replica, &stats);

    if (listing->json) {
        write_row(listing->json, replica, &stats);
        return true;
    }
    if (!listing->has_heading)
        printf("%-24s %7s %-8s %7s %5s %8s %6s %8s %8s %8s %6s  %s\n", "NAMESPACE", "SERVER",
               "USER", "RANKS", "LOCAL", "ATTACHED", "KEYS", "VALUES", "LIVE", "DEAD", "COPIES",
               "PAGES");
    listing->has_heading = true;
    print_row(replica, &stats);
    return true;
}

int command_ls(const struct invocation *invocation)
{
    struct json_stream json = {.out = stdout};
    struct listing listing = {.json = invocation->json ? &json : NULL};
    bool ok = servers_search(invocation, NULL, list_namespace, &listing);
    if (listing.json)
        json_stream_close(&json);
    else if (!listing.has_heading && ok)
        warnx("no job that you may see uses shmstore on this node");
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
