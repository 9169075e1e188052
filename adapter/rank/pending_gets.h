/* Keeps a rank out of two faults of libpmix's, which show when several gets wait for the server.
 *
 * From 5.0.0 to 6.1, a reply makes libpmix walk the list of all waiting gets, and compare each with
 * the answered one's request. It wakes that get's owner on the way, who frees the request. The gets
 * behind it then wait for ever. So we hold a reference to every waiting get's request.
 *
 * From 5.0.0 to 5.0.3, a get that is queued behind another is also ended at once, without a value,
 * and so is freed while in the list. We hold that call back. */
#ifndef ADAPTER_RANK_PENDING_GETS_H
#define ADAPTER_RANK_PENDING_GETS_H

#include "adapter/objects.h"

/* Call it, with hash's lock, after each of libpmix's fetches that misses. Only then does a get
 * start to wait. `found` is the list that the fetch was to fill. */
void protect_pending_gets(pmix_list_t *found);

/* At finalize, without hash's lock. */
void stop_protecting_gets(void);

#endif
