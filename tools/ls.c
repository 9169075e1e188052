#include <err.h>
#include <inttypes.h>
#include <pwd.h>
#include <sys/param.h>

#include "adapter/schema.h"
#include "dstore/copy.h"
#include "dstore/walk.h"
#include "tools/commands.h"
#include "tools/json.h"
#include "tools/residence.h"
#include "tools/servers.h"
#include "tools/text.h"

struct census {
    struct ds_segment segment;
    unsigned char *keys_seen; /* a bit for each unit of the segment */
    uint32_t ranks;
    uint64_t keys, values, live, dead;
    unsigned copies;
    struct residence residence;
};

struct listing {
    struct json *json; /* NULL for a table */
    bool has_heading;
};

static bool count_entry(const struct ds_entry *entry, void *context)
{
    struct census *census = context;
    size_t unit = (entry->key.text - (const char *)census->segment.header) / DS_UNIT;
    census->keys += !isset(census->keys_seen, unit);
    setbit(census->keys_seen, unit);
    census->values++;
    return true;
}

static bool count_entries(struct census *census)
{
    census->keys_seen = calloc(census->segment.size / DS_UNIT / NBBY + 1, 1);
    bool ok = census->keys_seen != NULL;
    for (unsigned table = 0; table < TABLE_INDEX; table++) {
        uint32_t rows = MAX(1, ds_row_limit(census->segment, table));
        for (uint32_t row = 0; ok && row < rows; row++)
            ok = !servers_out_of_time() &&
                 ds_walk_row(census->segment, table, row, count_entry, census);
    }
    free(census->keys_seen);
    return ok;
}

static void count_pages(const struct sighting *first, struct census *census)
{
    struct sighting other;
    residence_add(&census->residence, first->fd, first->segment);
    for (census->copies = 1; census->copies < DS_MAX_COPIES && !servers_out_of_time() &&
                             sighting_open_copy(first, census->copies, &other);
         census->copies++) {
        residence_add(&census->residence, other.fd, other.segment);
        sighting_close(&other);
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

static void print_row(const struct sighting *sighting, const struct census *census)
{
    char *nspace = text_escape(sighting->nspace, strlen(sighting->nspace));
    const struct passwd *user = getpwuid(sighting->server.uid);
    printf("%-24s %7d ", nspace, sighting->server.pid);
    free(nspace);
    if (user)
        printf("%-8s", user->pw_name);
    else
        printf("%-8u", sighting->server.uid);
    printf(" %7u %6" PRIu64 " %8" PRIu64, census->ranks, census->keys, census->values);
    print_size(census->live);
    print_size(census->dead);
    printf(" %6u ", census->copies);
    for (int node = 0; node < MAX_NUMA_NODES; node++)
        if (census->residence.pages[node])
            printf(" N%d=%" PRIu64, node, census->residence.pages[node]);
    if (census->residence.unknown)
        printf(" unknown=%" PRIu64, census->residence.unknown);
    putchar('\n');
}

static void write_row(struct json *json, const struct sighting *sighting,
                      const struct census *census)
{
    json_begin_object(json, NULL);
    json_string(json, "nspace", sighting->nspace);
    json_int(json, "server_pid", sighting->server.pid);
    json_uint(json, "server_uid", sighting->server.uid);
    json_uint(json, "ranks", census->ranks);
    json_uint(json, "keys", census->keys);
    json_uint(json, "values", census->values);
    json_uint(json, "live_bytes", census->live);
    json_uint(json, "dead_bytes", census->dead);
    json_uint(json, "generation", sighting->segment.header->generation);
    json_uint(json, "copies", census->copies);
    json_begin_object(json, "pages");
    for (int node = 0; node < MAX_NUMA_NODES; node++) {
        char name[16];
        snprintf(name, sizeof(name), "%d", node);
        if (census->residence.pages[node])
            json_uint(json, name, census->residence.pages[node]);
    }
    if (census->residence.unknown)
        json_uint(json, "unknown", census->residence.unknown);
    json_end_object(json);
    json_end_object(json);
}

static bool list_namespace(const struct sighting *sighting, void *context)
{
    struct listing *listing = context;
    struct census census = {.segment = sighting_readable(sighting)};
    if (!count_entries(&census))
        return !servers_out_of_time() && sighting_complain(sighting, "its segment is corrupt");
    find_number(census.segment, TABLE_JOB, 0, PMIX_JOB_SIZE, &census.ranks);
    census.dead = census.segment.header->dead;
    uint64_t used = census.segment.header->used;
    census.live = used - MIN(used, census.dead);
    count_pages(sighting, &census);

    if (listing->json) {
        write_row(listing->json, sighting, &census);
        return true;
    }
    if (!listing->has_heading)
        printf("%-24s %7s %-8s %7s %6s %8s %8s %8s %6s  %s\n", "NAMESPACE", "SERVER", "USER",
               "RANKS", "KEYS", "VALUES", "LIVE", "DEAD", "COPIES", "PAGES");
    listing->has_heading = true;
    print_row(sighting, &census);
    return true;
}

int command_ls(const struct invocation *invocation)
{
    struct json json = {.out = stdout};
    struct listing listing = {.json = invocation->json ? &json : NULL};
    if (listing.json)
        json_begin_array(&json, NULL);
    bool ok = servers_search(invocation, NULL, list_namespace, &listing);
    if (listing.json)
        json_end_array(&json);
    else if (!listing.has_heading && ok)
        warnx("no job that you may see uses shmstore on this node");
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
