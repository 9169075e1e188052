/* Compares what the server sends with the segment, and notes the keys of what the segment lacks.
 * Most of it is published, and a copy of that in hash would only take memory and go out of date. */
#ifndef CLIENT_GLUE_SERVER_DATA_H
#define CLIENT_GLUE_SERVER_DATA_H

#include "client_glue/attachment.h"

struct comparison {
    struct attachment *job;
    struct ds_segment segment;
    bool differs;     /* the segment lacks some of it, so hash has to take it */
    bool failed;      /* some key could not be noted, so the rank has to fall back */
    pmix_rank_t rank; /* the last whose puts a reply had */
};

void compare_pair(struct comparison *comparison, pmix_rank_t rank, const char *key,
                  const pmix_value_t *value);

/* For a reply to a get, and for a job's data. Both leave the buffer as it was. */
void compare_reply(struct comparison *comparison, const pmix_buffer_t *reply);
void compare_job_info(struct comparison *comparison, const pmix_buffer_t *data);

/* For the first job data of a rank without HASH_FILES_KEYS_BY_REALM. Its hash has values among the
 * job's that the segment has under a node, an app or the session. */
void leave_realm_values_to_hash(struct comparison *comparison, const pmix_buffer_t *data);

#endif
