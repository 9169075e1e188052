/* What PMIx_Get does with a key of a node, an app or a session before it fetches. */
#ifndef CLIENT_GLUE_REALM_GET_H
#define CLIENT_GLUE_REALM_GET_H

#include "client_glue/answer.h"

/* It rewrites the question. The answer may lie in `made_up`. */
enum verdict answer_realm_get(struct ds_segment segment, struct question *question,
                              struct answer *answer, pmix_value_t *made_up);

#endif
