/* Visits a segment's entries, with the same checks as a lookup. */
#ifndef DSTORE_WALK_H
#define DSTORE_WALK_H

#include "dstore/lookup.h"

struct ds_entry {
    unsigned table;
    uint32_t row;
    struct ds_name key;
    uint8_t kind;
    struct ds_bytes value;
};

typedef bool (*ds_visit_fn)(const struct ds_entry *entry, void *context);

/* No row of the table has this number or a higher one. */
uint32_t ds_row_limit(struct ds_segment segment, unsigned table);

/* Gives a row's keys in the order in which this generation first met them. Returns false if the
 * visitor did, if the segment is corrupt, or for lack of memory. */
bool ds_walk_row(struct ds_segment segment, unsigned table, uint32_t row, ds_visit_fn visit,
                 void *context);

#endif
