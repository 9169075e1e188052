/* Adds entries to a generation while readers read it. For the single writer only.
 *
 * An object is complete before one release store makes it reachable, and nothing reachable is
 * ever reused. So a reader sees the old value or the new one, wherever the writer stops. */
#ifndef DSTORE_INSERT_H
#define DSTORE_INSERT_H

#include "dstore/generation.h"
#include "dstore/walk.h"

/* These return false when the generation needs `wanted` bytes. Call again once it has them. */
bool ds_insert(struct ds_generation *generation, const struct ds_entry *entry);
bool ds_insert_rows(struct ds_generation *generation, unsigned table, uint32_t rows);

/* Gives a row, which the table's directory has room for, a new map for that many keys. */
bool ds_insert_row(struct ds_generation *generation, unsigned table, uint32_t row, uint32_t keys);

void ds_erase(struct ds_generation *generation, unsigned table, uint32_t row, struct ds_name key);

/* Marks a value of a sealed generation as not worth copying, until it is inserted again. It may
 * leave the value unmarked. */
void ds_outdate(struct ds_generation *generation, unsigned table, uint32_t row, struct ds_name key);
bool ds_is_outdated(const struct ds_generation *generation, struct ds_bytes value);
void ds_forget_outdated(struct ds_generation *generation);

#endif
