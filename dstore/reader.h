/* A process's mapping of a segment, which follows the writer from generation to generation. Any
 * number of threads may use it, each between ds_epoch_enter and ds_epoch_leave. */
#ifndef DSTORE_READER_H
#define DSTORE_READER_H

#include "dstore/descriptor.h"
#include "dstore/epoch.h"

struct ds_mapping {
    struct ds_retired retired;
    struct ds_segment segment;
    atomic_uint references;
};

struct ds_reader {
    _Atomic(struct ds_mapping *) current; /* NULL when closed or dropped */
    int mailbox;
    struct ds_file_id mailbox_id; /* the program may close the descriptor, or reuse its number */
    uint64_t token;
};

/* Maps a sealed segment read-only and checks its header. The descriptor stays the caller's. */
bool ds_segment_map(int fd, struct ds_segment *segment, struct ds_error *error);
void ds_segment_unmap(struct ds_segment segment);

/* Takes over the mailbox's descriptor, also on failure. */
bool ds_reader_open(struct ds_reader *reader, int mailbox, uint64_t token, struct ds_error *error);

/* Stops reading. Threads may still be in a read, or start one, which finds no mapping. */
void ds_reader_drop(struct ds_reader *reader);

/* Drops, and closes the mailbox. No thread may be in a read. */
void ds_reader_close(struct ds_reader *reader);

/* Moves on to the live generation, without waiting. If there is none to be had it returns NULL,
 * and the error's text is empty unless the fault is on this side. */
struct ds_mapping *ds_reader_follow(struct ds_reader *reader, struct ds_error *error);

/* The live generation, or NULL; then ds_reader_follow tells why. */
DS_INLINE struct ds_mapping *ds_reader_live(struct ds_reader *reader)
{
    struct ds_mapping *mapping = atomic_load(&reader->current);
    if (DS_UNLIKELY(mapping != NULL && ds_segment_state(mapping->segment) != DS_LIVE))
        return ds_reader_follow(reader, NULL);
    return mapping;
}

/* Keeps a mapping beyond the read in which it was found. */
void ds_mapping_hold(struct ds_mapping *mapping);
void ds_mapping_release(struct ds_mapping *mapping);

#endif
