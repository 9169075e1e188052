/* Events for libpmix's progress thread, in whichever libevent runs that thread. */
#ifndef ADAPTER_RANK_EVENTS_H
#define ADAPTER_RANK_EVENTS_H

#include <stdbool.h>

struct pmix_event {
    void *room[32]; /* twice what libevent takes */
};

typedef void (*event_fn)(int fd, short events, void *context);

/* It comes first, on the thread of PMIx_Init. Returns false if libpmix has no such library. */
bool find_libevent(void);

/* Calls `callback` whenever the descriptor is readable. */
bool watch_descriptor(struct pmix_event *event, int fd, event_fn callback);

void assign_event(struct pmix_event *event, event_fn callback);
void activate_event(struct pmix_event *event);

/* It waits for a call that is under way. */
void delete_event(struct pmix_event *event);

/* Whether this thread is the progress thread, and in that callback. Before 2.1, libevent cannot
 * tell, and the answer is no. */
bool is_in_callback(event_fn callback);

#endif
