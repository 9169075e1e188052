/* Key-value pairs in libpmix's lists and buffers. */
#ifndef ADAPTER_KVAL_H
#define ADAPTER_KVAL_H

#include "adapter/libpmix.h"
#include "dstore/walk.h"

/* Appends a pair, and gives its zeroed value, or NULL for lack of memory. */
pmix_value_t *append_kval(pmix_list_t *list, const char *key);
pmix_status_t append_decoded(pmix_list_t *list, const char *key, struct ds_bytes bytes);

/* For a walk, whose context is the list. It leaves out a value of a type that this release lacks.
 */
bool append_entry(const struct ds_entry *entry, void *list);

/* Returns the first pair with that key, or NULL. */
pmix_kval_t *find_kval(pmix_list_t *list, const char *key);

/* Empties a list, which stays usable. */
void clear_kvals(pmix_list_t *list);

/* Declares an empty list, whose pairs are released at the end of the block. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SCOPED_KVALS(name)                                                                         \
    __attribute__((cleanup(destruct_kvals))) pmix_list_t name;                                     \
    PMIX_CONSTRUCT(&name, pmix_list_t)
/* NOLINTEND(bugprone-macro-parentheses) */
void destruct_kvals(pmix_list_t *list);

/* Returns NULL for an empty list. Some fetches of hash report a miss for a value that they list. */
static inline const pmix_value_t *last_value(pmix_list_t *list)
{
    return pmix_list_is_empty(list) ? NULL : ((pmix_kval_t *)pmix_list_get_last(list))->value;
}

/* A buffer for unpacking bytes that stay the caller's. It must not be destructed. */
static inline pmix_buffer_t borrowed_buffer(const void *bytes, size_t size)
{
    char *start = (char *)bytes;
    return (pmix_buffer_t){.type = pmix_globals.mypeer->nptr->compat.type,
                           .base_ptr = start,
                           .pack_ptr = start + size,
                           .unpack_ptr = start,
                           .bytes_allocated = size,
                           .bytes_used = size};
}

/* One item, in the wire format agreed with `peer`. */
pmix_status_t pack_for(pmix_peer_t *peer, pmix_buffer_t *buffer, const void *item,
                       pmix_data_type_t type);
pmix_status_t unpack_from(pmix_peer_t *peer, pmix_buffer_t *buffer, void *item,
                          pmix_data_type_t type);

/* Appends the pairs up to the buffer's end. */
pmix_status_t unpack_kvals(pmix_peer_t *peer, pmix_buffer_t *buffer, pmix_list_t *list);

/* The elements of an array of pmix_info_t; none if the value is something else. */
const pmix_info_t *infos_in(const pmix_value_t *value, size_t *count);

/* Whether an earlier element has the same key. hash keeps both, and finds the first. */
bool repeats_key(const pmix_info_t infos[], size_t index);

#endif
