/* hash keeps one session for all of its jobs. These publish a change that hash has just made to it
 * in the segment of each, whichever job has brought it. */
#ifndef SERVER_GLUE_SESSIONS_H
#define SERVER_GLUE_SESSIONS_H

#include "server_glue/job.h"

/* For all that a host has registered for some job. */
void share_session_changes(const pmix_info_t info[], size_t count);

void share_session_array(const pmix_value_t *array);

/* For values that are all the session's. */
void share_session_values(uint32_t id, const pmix_info_t info[], size_t count);

#endif
