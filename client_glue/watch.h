/* Has libpmix's progress thread watch the mailboxes of a rank's segments. A rank that makes no get
 * would otherwise keep an old generation's memory alive for as long as it runs. */
#ifndef CLIENT_GLUE_WATCH_H
#define CLIENT_GLUE_WATCH_H

#include "client_glue/attachment.h"

/* It is called with hash's lock after each post, and when the server has closed the mailbox. `job`
 * may have been freed since, if the program had closed its descriptor. */
typedef void (*mailbox_news_fn)(struct attachment *job, bool closed);

/* These need hash's lock. The first two return false if they fail. */
bool start_watching(mailbox_news_fn on_news);
bool watch_mailbox(struct attachment *job);
void unwatch_mailbox(const struct attachment *job);

/* It waits for a call that is under way, so the caller must not hold hash's lock. */
void stop_watching(void);

#endif
