/* The server's replies to gets. It has published most of what it sends, and a copy of that in hash
 * would only take memory and go out of date. */
#ifndef CLIENT_GLUE_REPLIES_H
#define CLIENT_GLUE_REPLIES_H

#include "adapter/libpmix.h"
#include "dstore/lookup.h"

/* Gives true if the segment has all of it. Otherwise hash must take the reply, and what is new in
 * it has been noted among the private values. The buffer is left as it was. */
bool reply_is_published(struct ds_segment segment, const pmix_buffer_t *reply);

/* Whether the pair is a rank's, node's, app's or session's array of which the segment has all. */
bool array_is_published(struct ds_segment segment, const pmix_kval_t *pair);

#endif
