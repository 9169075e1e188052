#include "adapter/rank/events.h"

#include <stdio.h>

#include "adapter/libraries.h"
#include "adapter/rank/private.h"

/* Open MPI 4 has a libevent of its own, whose names start with this. */
#define OPEN_MPI_PREFIX "opal_libevent2022_"

enum {
    EVENT_READ = 0x02,
    EVENT_WRITE = 0x04,
    EVENT_PERSIST = 0x10,
};

int pmix_event_assign(struct pmix_event *event, void *base, int fd, short events, event_fn callback,
                      void *context);

static struct {
    int (*add)(struct pmix_event *, const void *timeout);
    int (*delete)(struct pmix_event *);
    void (*activate)(struct pmix_event *, int events, short calls);
    struct pmix_event *(*running_event)(void *base);
    event_fn (*callback_of)(const struct pmix_event *);
} libevent;

static void *find_function(const char *prefix, const char *name)
{
    char whole[64];
    snprintf(whole, sizeof(whole), "%s%s", prefix, name);
    return symbol_for_libpmix(whole);
}

bool find_libevent(void)
{
    const char *prefix = libpmix_reaches(OPEN_MPI_PREFIX "event_add") ? OPEN_MPI_PREFIX : "";
    libevent.add = find_function(prefix, "event_add");
    libevent.delete = find_function(prefix, "event_del");
    libevent.activate = find_function(prefix, "event_active");
    libevent.running_event = find_function(prefix, "event_base_get_running_event");
    libevent.callback_of = find_function(prefix, "event_get_callback");
    /* A libpmix that is built with libev has this function, and others for all that we do. */
    return libevent.add != NULL && libevent.delete != NULL && libevent.activate != NULL &&
           !libpmix_reaches("pmix_event_add");
}

static void *event_base(void)
{
    return FIELD(void *, pmix_globals, layout->evbase);
}

bool watch_descriptor(struct pmix_event *event, int fd, event_fn callback)
{
    pmix_event_assign(event, event_base(), fd, EVENT_READ | EVENT_PERSIST, callback, NULL);
    return libevent.add(event, NULL) == 0;
}

void assign_event(struct pmix_event *event, event_fn callback)
{
    pmix_event_assign(event, event_base(), -1, 0, callback, NULL);
}

void activate_event(struct pmix_event *event)
{
    libevent.activate(event, EVENT_WRITE, 1);
}

void delete_event(struct pmix_event *event)
{
    libevent.delete(event);
}

bool is_in_callback(event_fn callback)
{
    const struct pmix_event *running =
        libevent.running_event != NULL ? libevent.running_event(event_base()) : NULL;
    return running != NULL && libevent.callback_of(running) == callback;
}
