/* Key-value pairs in libpmix's lists and buffers. */
#ifndef ADAPTER_KVAL_H
#define ADAPTER_KVAL_H

#include "adapter/objects.h"
#include "dstore/walk.h"

/* Appends a pair, and gives its zeroed value, or NULL for lack of memory. */
pmix_value_t *append_kval(pmix_list_t *list, const char *key);
pmix_status_t append_decoded(pmix_list_t *list, const char *key, struct ds_bytes bytes);

/* For a walk, whose context is the list. It leaves out a value of a type that this release lacks.
 */
bool append_entry(const struct ds_entry *entry, void *list);

/* Returns the first pair with that key, or NULL. */
struct pair *find_pair(pmix_list_t *list, const char *key);
void delete_pair(pmix_list_t *list, struct pair *pair);

/* Empties a list, which stays usable and holds nothing else that needs a release. */
void clear_kvals(pmix_list_t *list);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* Declares an empty list, whose pairs are released at the end of the block. */
#define SCOPED_KVALS(name)                                                                         \
    __attribute__((cleanup(clear_kvals))) pmix_list_t name;                                        \
    construct_list(&name)

#define FOR_EACH_PAIR(name, list)                                                                  \
    for (struct pair *name = next_pair(list, NULL); name != NULL; name = next_pair(list, name))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns NULL for an empty list. Some fetches of hash report a miss for a value that they list. */
static inline const pmix_value_t *last_value(pmix_list_t *list)
{
    const struct pair *last = last_pair(list);
    return last != NULL ? last->value : NULL;
}

/* Makes a buffer for unpacking bytes that stay the caller's. Without bytes it is for packing, and
 * its base_ptr is then the caller's to free. It must not be destructed. */
void borrow_buffer(pmix_buffer_t *buffer, uint8_t type, const void *bytes, size_t size);

static inline bool has_unread_bytes(const pmix_buffer_t *buffer)
{
    const struct contents *contents = contents_of(buffer);
    return contents->unpack_ptr < contents->pack_ptr;
}

/* The key and the value stay the caller's. */
pmix_status_t pack_pair(pmix_peer_t *peer, pmix_buffer_t *buffer, const char *key,
                        const pmix_value_t *value);

/* Appends the pairs up to the buffer's end. */
pmix_status_t unpack_kvals(pmix_peer_t *peer, pmix_buffer_t *buffer, pmix_list_t *list);

/* The elements of an array of pmix_info_t; none if the value is something else. */
const pmix_info_t *infos_in(const pmix_value_t *value, size_t *count);

/* Whether an earlier element has the same key. hash keeps both, and finds the first. */
bool repeats_key(const pmix_info_t infos[], size_t index);

#endif
