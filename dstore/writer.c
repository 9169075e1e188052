#include "dstore/writer.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "dstore/cgroup.h"
#include "dstore/insert.h"
#include "dstore/mailbox.h"
#include "dstore/placement.h"

enum {
    MIN_HEADROOM = 256 << 10,
    MIN_DEAD_TO_RECLAIM = 1 << 20,
    AUTO_BUDGET = 64 << 20,
    CGROUP_SHARE = 8, /* the job has yet to take most of its own memory */
};

struct ds_writer {
    struct ds_writer_options options;
    struct ds_generation *published; /* what readers have; NULL before the first flush */
    struct ds_generation *current;   /* the same, or a draft that holds all of it and more */
    uint64_t copied;                 /* what the draft started with */
    uint64_t generations;
    uint64_t auto_budget; /* for all replicas but the first, as of the newest draft or replica */
    bool replication_failed;
    bool compaction_failed; /* it is tried again only when the generation is full */
    unsigned node_count;    /* each of these NUMA nodes has a mailbox; none while private */
    int numa_nodes[DS_MAX_REPLICAS];
    struct ds_mailbox mailboxes[DS_MAX_REPLICAS];
};

/* Picks the wished capacity, or the most that the limits allow. A sixteenth is left free in any
 * case: a segment with less would be copied again and again. */
static bool choose_capacity(const struct ds_writer *writer, uint64_t needed, uint64_t wished,
                            uint64_t *capacity, struct ds_error *error)
{
    /* Going past RLIMIT_FSIZE would raise SIGXFSZ. */
    struct rlimit file_size;
    if (getrlimit(RLIMIT_FSIZE, &file_size) != 0)
        return ds_fail(error, DS_CAUSE_SYSTEM, "getrlimit: %m");
    uint64_t max_size = MIN(writer->options.max_size, DS_MAX_SIZE);
    uint64_t limit = MIN(max_size, file_size.rlim_cur), page = ds_page_size();
    *capacity = MIN(ds_whole_pages(wished), limit / page * page);
    if (*capacity >= needed + needed / 16)
        return true;
    return ds_fail(error, limit < max_size ? DS_CAUSE_FILE_SIZE : DS_CAUSE_MAX_SIZE,
                   "the segment would outgrow %s (%llu bytes)",
                   limit < max_size ? "the file size limit, ulimit -f" : "max_size",
                   (unsigned long long)limit);
}

static void renew_auto_budget(struct ds_writer *writer)
{
    if (writer->node_count <= 1 || writer->options.replica_budget != DS_BUDGET_AUTO)
        return;
    uint64_t room = ds_cgroup_room();
    writer->auto_budget = MIN(AUTO_BUDGET, room / CGROUP_SHARE);
}

/* Whether each NUMA node can have a replica with `size` live bytes. A draft lives beside the
 * published generation. */
static bool replicas_fit(const struct ds_writer *writer, uint64_t size, bool as_draft)
{
    if (writer->node_count <= 1 || writer->replication_failed)
        return writer->node_count <= 1;
    if (writer->options.replica_budget != DS_BUDGET_AUTO)
        return size <= writer->options.replica_budget / writer->node_count;
    const struct ds_generation *published = writer->published;
    uint64_t beside = as_draft ? (published->count - 1) * published->pages.ready : 0;
    /* A replica fills its headroom before it moves, and grows in whole huge pages. */
    uint64_t most = size + size / 4;
    if (most > ds_huge_page_size())
        most = roundup(most, ds_huge_page_size());
    return beside + (writer->node_count - 1) * most <= writer->auto_budget;
}

/* A large draft grows early and by whole huge pages, so that the ring always has one to prepare. */
static uint64_t with_room_ahead(uint64_t size)
{
    uint64_t huge = ds_huge_page_size();
    return size > huge ? roundup(size, huge) + huge : size;
}

static bool is_full(const struct ds_generation *generation)
{
    uint64_t wanted = generation->wanted;
    return (generation->sealed ? wanted : with_room_ahead(wanted)) > generation->replicas->size;
}

/* Gives a draft or a published generation what its last append wanted. */
static bool extend(const struct ds_writer *writer, struct ds_generation *generation,
                   struct ds_error *error)
{
    uint64_t wanted = generation->wanted, capacity;
    if (is_full(generation) &&
        !(choose_capacity(writer, wanted, with_room_ahead(wanted + wanted / 2), &capacity, error) &&
          ds_generation_resize(generation, capacity, error)))
        return false;
    return ds_pages_provide(&generation->pages, generation->replicas, generation->count, wanted,
                            error);
}

struct migration {
    const struct ds_writer *writer;
    const struct ds_generation *old;
    struct ds_generation *draft;
    struct ds_error *error;
};

static bool migrate_entry(const struct ds_entry *entry, void *context)
{
    struct migration *migration = context;
    if (ds_is_outdated(migration->old, entry->value))
        return true;
    while (!ds_insert(migration->draft, entry))
        if (!extend(migration->writer, migration->draft, migration->error))
            return false;
    return true;
}

/* The row starts at its full size: growing it in steps would leave as much again dead. */
static bool migrate_row(struct migration *migration, struct ds_segment from, unsigned table,
                        uint32_t row)
{
    ds_ref ref;
    uint32_t slots;
    if (ds_find_row(from, table, row, &ref, &slots) != DS_FOUND)
        return true;
    const struct ds_map *map = ds_address(from, ref);
    if (map->filled == 0)
        return true;
    while (!ds_insert_row(migration->draft, table, row, map->filled))
        if (!extend(migration->writer, migration->draft, migration->error))
            return false;
    return ds_walk_row(from, table, row, migrate_entry, migration);
}

static bool migrate(struct migration *migration, struct ds_segment from)
{
    ds_set_error(migration->error, DS_CAUSE_SYSTEM,
                 "out of memory"); /* the walk's own way to fail */
    for (unsigned table = 0; table < DS_TABLES; table++) {
        uint32_t rows = ds_row_limit(from, table);
        while (!ds_insert_rows(migration->draft, table, rows))
            if (!extend(migration->writer, migration->draft, migration->error))
                return false;
        for (uint32_t row = 0; row < rows; row++)
            if (!migrate_row(migration, from, table, row))
                return false;
    }
    return true;
}

/* Makes a new draft current, with the live entries and room for `extra` bytes more. */
static bool start_draft(struct ds_writer *writer, uint64_t extra, struct ds_error *error)
{
    int single_node = writer->node_count == 0 ? DS_NODE_PRIVATE : DS_NODE_INTERLEAVED;
    struct ds_generation *old = writer->current;
    uint64_t size = extra + (old != NULL ? old->used - old->dead : 0);
    renew_auto_budget(writer);
    bool replicate = writer->node_count != 0 && replicas_fit(writer, size, true);
    struct ds_generation_plan plan = {
        .header = {.magic = DS_MAGIC,
                   .format = DS_FORMAT,
                   .encoding = writer->options.encoding,
                   .token = writer->options.token,
                   .state = DS_LIVE,
                   .generation = ++writer->generations},
        .numa_nodes = replicate ? writer->numa_nodes : &single_node,
        .count = replicate ? writer->node_count : 1,
        .ring_from = writer->node_count != 0 ? writer->options.ring_from : 0,
    };
    if (!choose_capacity(writer, size + sizeof(plan.header), size + size / 4 + MIN_HEADROOM,
                         &plan.header.capacity, error))
        return false;

    struct migration migration = {writer, old, ds_generation_create(&plan, error), error};
    if (migration.draft == NULL)
        return false;
    if (old != NULL && !migrate(&migration, ds_generation_segment(old))) {
        ds_generation_destroy(migration.draft);
        return false;
    }
    if (old != writer->published)
        ds_generation_destroy(old);
    writer->current = migration.draft;
    writer->copied = migration.draft->used;
    writer->compaction_failed = false;
    return true;
}

/* What cannot be had for every NUMA node may still be had once. */
static bool retry_with_one_replica(struct ds_writer *writer, uint64_t extra, struct ds_error *error)
{
    if (writer->node_count <= 1 || writer->replication_failed)
        return false;
    writer->replication_failed = true;
    return start_draft(writer, extra, error);
}

static bool make_room(struct ds_writer *writer, struct ds_error *error)
{
    struct ds_generation *current = writer->current;
    uint64_t extra = current->wanted - current->used;
    /* The very size that start_draft judges, or it would make the same draft for ever. */
    bool over_budget =
        current->count > 1 && !replicas_fit(writer, current->wanted - current->dead, true);
    bool moves = is_full(current) && (current->sealed || over_budget);
    bool made = moves ? start_draft(writer, extra, error) : extend(writer, current, error);
    return made || retry_with_one_replica(writer, extra, error);
}

struct ds_writer *ds_writer_create(const struct ds_writer_options *options, struct ds_error *error)
{
    struct ds_writer *writer = calloc(1, sizeof(*writer));
    if (writer == NULL) {
        ds_set_error(error, DS_CAUSE_SYSTEM, "out of memory");
        return NULL;
    }
    writer->options = *options;
    if (start_draft(writer, 0, error))
        return writer;
    ds_writer_destroy(writer);
    return NULL;
}

bool ds_writer_expect_rows(struct ds_writer *writer, unsigned table, uint32_t rows,
                           struct ds_error *error)
{
    if (rows > DS_MAX_ROWS)
        return ds_fail(error, DS_CAUSE_SYSTEM, "a table cannot have more than %u rows",
                       DS_MAX_ROWS);
    while (!ds_insert_rows(writer->current, table, rows))
        if (!make_room(writer, error))
            return false;
    return true;
}

bool ds_writer_put(struct ds_writer *writer, const struct ds_entry *entry, struct ds_error *error)
{
    if (entry->table >= DS_TABLES || entry->row >= DS_MAX_ROWS ||
        entry->key.length > DS_MAX_KEY_LENGTH)
        return ds_fail(error, DS_CAUSE_SYSTEM, "row %u or its key's length, %zu, is out of range",
                       entry->row, entry->key.length);
    while (!ds_insert(writer->current, entry))
        if (!make_room(writer, error))
            return false;
    return true;
}

void ds_writer_remove(struct ds_writer *writer, unsigned table, uint32_t row, const char *key)
{
    ds_erase(writer->current, table, row, ds_name_of(key));
}

void ds_writer_expect_put(struct ds_writer *writer, unsigned table, uint32_t row, const char *key)
{
    ds_outdate(writer->current, table, row, ds_name_of(key));
}

static void set_state(struct ds_generation *generation, enum ds_state state)
{
    if (generation != NULL)
        DS_PUBLISH(generation, &ds_generation_header(generation)->state, state);
}

static bool seal_draft(struct ds_writer *writer, struct ds_error *error)
{
    /* One large batch, such as a first fence, is seldom followed by much. Slower growth and
     * overwriting go on, and need room to keep the copying rare. */
    uint64_t used = writer->current->used, capacity;
    uint64_t headroom = used > 2 * writer->copied ? used / 16 : used / 4;
    return choose_capacity(writer, used, used + MAX(headroom, MIN_HEADROOM), &capacity, error) &&
           ds_generation_seal(writer->current, capacity, error);
}

static bool post(struct ds_writer *writer, unsigned index, struct ds_error *error)
{
    const struct ds_generation *current = writer->current;
    return ds_mailbox_post(&writer->mailboxes[index], current->replicas[index % current->count].fd,
                           error);
}

static bool post_all(struct ds_writer *writer, struct ds_error *error)
{
    for (unsigned i = 0; i < writer->node_count; i++)
        if (!post(writer, i, error))
            return false;
    return true;
}

/* Leaves a sealed generation current, whose replicas are within the budget. */
static bool seal_within_budget(struct ds_writer *writer, struct ds_error *error)
{
    const struct ds_generation *current = writer->current;
    if (current->count > 1 && !replicas_fit(writer, current->used - current->dead, false) &&
        !start_draft(writer, 0, error))
        return false;
    return writer->current->sealed || seal_draft(writer, error);
}

static bool publish(struct ds_writer *writer, struct ds_error *error)
{
    if (!seal_within_budget(writer, error) &&
        !(retry_with_one_replica(writer, 0, error) && seal_draft(writer, error)))
        return false;

    struct ds_generation *current = writer->current;
    DS_PUBLISH(current, &ds_generation_header(current)->used, current->used);
    DS_PUBLISH(current, &ds_generation_header(current)->dead, current->dead);
    if (current == writer->published)
        return true;
    if (!post_all(writer, error))
        return false;
    set_state(writer->published, DS_SUPERSEDED);
    ds_generation_destroy(writer->published);
    writer->published = current;
    /* A post wakes the idle readers, who had no reason to move on at the first. */
    post_all(writer, &(struct ds_error){0});
    return true;
}

bool ds_writer_flush(struct ds_writer *writer, struct ds_error *error)
{
    ds_forget_outdated(writer->current);
    if (!publish(writer, error))
        return false;
    /* Only now, so that there are never three generations. */
    const struct ds_generation *current = writer->current;
    if (current->dead <= MAX(current->used / 2, MIN_DEAD_TO_RECLAIM) || writer->compaction_failed)
        return true;
    writer->compaction_failed = !start_draft(writer, 0, error);
    return publish(writer, error);
}

/* Moves a flushed segment out of private memory. */
static bool share(struct ds_writer *writer, int numa_node, struct ds_error *error)
{
    struct ds_replica shared;
    if (!ds_mailbox_open(&writer->mailboxes[0], error))
        return false;
    if (!ds_generation_copy(writer->current, numa_node, &shared, error)) {
        ds_mailbox_close(&writer->mailboxes[0]);
        return false;
    }
    ds_replica_destroy(writer->current->replicas);
    writer->current->replicas[0] = shared;
    writer->numa_nodes[writer->node_count++] = numa_node;
    return post(writer, 0, error);
}

/* Gives a NUMA node a mailbox and, within the budget, a replica. The other replicas stay. */
static bool add_numa_node(struct ds_writer *writer, int numa_node)
{
    struct ds_error unreported;
    struct ds_generation *current = writer->current;
    unsigned index = writer->node_count;
    if (index == DS_MAX_REPLICAS || !ds_mailbox_open(&writer->mailboxes[index], &unreported))
        return false;
    writer->numa_nodes[writer->node_count++] = numa_node;
    renew_auto_budget(writer);

    bool ok = true;
    if (current->count == index && replicas_fit(writer, current->used - current->dead, false)) {
        ok = ds_generation_copy(current, numa_node, &current->replicas[index], &unreported);
        current->count += ok;
    } else if (current->replicas->numa_node != DS_NODE_INTERLEAVED &&
               start_draft(writer, 0, &unreported)) {
        return true; /* the next flush posts the draft */
    }
    if (ok && post(writer, index, &unreported))
        return true;
    if (current->count > index)
        ds_replica_destroy(&current->replicas[--current->count]);
    ds_mailbox_close(&writer->mailboxes[--writer->node_count]);
    return false;
}

int ds_writer_mailbox(struct ds_writer *writer, int numa_node, struct ds_error *error)
{
    if (!ds_writer_flush(writer, error) ||
        (writer->node_count == 0 && !share(writer, numa_node, error)))
        return -1;

    unsigned index = 0;
    while (index < writer->node_count && writer->numa_nodes[index] != numa_node)
        index++;
    if (index == writer->node_count && !add_numa_node(writer, numa_node))
        index = 0;
    return ds_writer_flush(writer, error) ? writer->mailboxes[index].peek_fd : -1;
}

unsigned ds_writer_numa_nodes(const struct ds_writer *writer, const int **numa_nodes)
{
    *numa_nodes = writer->numa_nodes;
    return writer->node_count;
}

unsigned ds_writer_descriptors(const struct ds_writer *writer)
{
    return writer->node_count != 0 ? 2 * writer->node_count + writer->current->count : 0;
}

bool ds_writer_snapshot(const struct ds_writer *writer, struct ds_replica *snapshot,
                        struct ds_error *error)
{
    return ds_generation_copy(writer->current, DS_NODE_ANY, snapshot, error);
}

struct ds_segment ds_writer_segment(const struct ds_writer *writer)
{
    return ds_generation_segment(writer->current);
}

const struct ds_replica *ds_writer_replica(const struct ds_writer *writer, unsigned index)
{
    const struct ds_generation *published = writer->published;
    return writer->node_count != 0 && index < published->count ? &published->replicas[index] : NULL;
}

void ds_writer_destroy(struct ds_writer *writer)
{
    if (writer == NULL)
        return;
    for (unsigned i = 0; i < writer->node_count; i++)
        ds_mailbox_close(&writer->mailboxes[i]);
    if (writer->current != writer->published)
        ds_generation_destroy(writer->current);
    ds_generation_destroy(writer->published);
    free(writer);
}

void ds_writer_abandon(struct ds_writer *writer)
{
    /* The draft too: a failed flush may have posted it. */
    set_state(writer->current, DS_ABANDONED);
    set_state(writer->published, DS_ABANDONED);
    for (unsigned i = 0; i < writer->node_count; i++)
        while (ds_mailbox_discard(&writer->mailboxes[i]))
            continue;
    ds_writer_destroy(writer);
}
