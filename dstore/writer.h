/* The single writer of a segment. A put goes into the generation that readers have mapped. When
 * that is full, the live entries move to a draft, which the next flush hands to the readers.
 *
 * Until its first reader comes, a segment lies in private memory and takes no descriptor.
 *
 * After any failure the segment can still be read, but must then be abandoned. */
#ifndef DSTORE_WRITER_H
#define DSTORE_WRITER_H

#include "dstore/placement.h"
#include "dstore/replica.h"
#include "dstore/walk.h"

/* A mailbox and a replica. */
#define DS_DESCRIPTORS_PER_NUMA_NODE 3

struct ds_writer;

struct ds_writer_options {
    uint64_t token;
    uint32_t encoding;
    uint64_t max_size;       /* of one replica */
    uint64_t replica_budget; /* past this for all replicas, there is one, interleaved */
    uint64_t ring_from;      /* the size from which io_uring prepares a draft's pages; 0 is never */
};

struct ds_writer *ds_writer_create(const struct ds_writer_options *options, struct ds_error *error);

/* The entry's bytes must not lie in this segment. An unchanged value is not written again. */
bool ds_writer_put(struct ds_writer *writer, const struct ds_entry *entry, struct ds_error *error);
void ds_writer_remove(struct ds_writer *writer, unsigned table, uint32_t row, const char *key);

/* Optional: promises that this value will be put or removed before the next flush. If the segment
 * has to move until then, it leaves the old value behind, and so never holds both. Call it for a
 * whole batch before the batch's first put. */
void ds_writer_expect_put(struct ds_writer *writer, unsigned table, uint32_t row, const char *key);

/* Optional: saves growing the table's directory in steps. */
bool ds_writer_expect_rows(struct ds_writer *writer, unsigned table, uint32_t rows,
                           struct ds_error *error);

/* Once this returns true, every reader finds all that was put and removed. */
bool ds_writer_flush(struct ds_writer *writer, struct ds_error *error);

/* Flushes, and returns the mailbox for readers on `numa_node`, or -1. If that node cannot have a
 * replica, its readers share the first. The descriptor stays the writer's. */
int ds_writer_mailbox(struct ds_writer *writer, int numa_node, struct ds_error *error);

/* The NUMA nodes that have a mailbox. For any other, ds_writer_mailbox opens descriptors. */
unsigned ds_writer_numa_nodes(const struct ds_writer *writer, const int **numa_nodes);

/* How many descriptors it holds between flushes. */
unsigned ds_writer_descriptors(const struct ds_writer *writer);

/* After a flush, makes a replica that is the caller's, and that the writer does not keep current.
 */
bool ds_writer_snapshot(const struct ds_writer *writer, struct ds_replica *snapshot,
                        struct ds_error *error);

/* The writer's own view, valid until its next change. */
struct ds_segment ds_writer_segment(const struct ds_writer *writer);

/* The replicas that readers have, or NULL past the last. */
const struct ds_replica *ds_writer_replica(const struct ds_writer *writer, unsigned index);

/* Both free the writer. After the first, readers keep what they have, which stays true. After the
 * second they stop trusting it. */
void ds_writer_destroy(struct ds_writer *writer);
void ds_writer_abandon(struct ds_writer *writer);

#endif
