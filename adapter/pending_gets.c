#include "adapter/pending_gets.h"

static pmix_event_t event;
static bool has_event;

/* Only libpmix's progress thread touches these, until it has ended. */
static pmix_get_logic_t **held;
static size_t held_count, capacity;

static pmix_cb_t *intercepted;
static pmix_value_cbfunc_t own_callback;

static pmix_cb_t *stop_intercepting(void)
{
    pmix_cb_t *get = intercepted;
    if (get != NULL)
        get->cbfunc.valuefn = own_callback;
    intercepted = NULL;
    return get;
}

static void end_unless_queued(pmix_status_t status, pmix_value_t *value, void *context)
{
    pmix_cb_t *get = stop_intercepting();
    if (pmix_list_get_last(&pmix_client_globals.pending_requests) != &get->super) {
        get->cbfunc.valuefn(status, value, context);
    } else if (get->checked) { /* it is non-blocking, and libpmix is about to release it */
        PMIX_RETAIN(get->lg);
        PMIX_RETAIN(get);
    }
}

/* libpmix's next step is to end the get or to queue it, so one get at a time is enough. */
static void intercept_end(pmix_cb_t *get)
{
    stop_intercepting();
    intercepted = get;
    own_callback = get->cbfunc.valuefn;
    get->cbfunc.valuefn = end_unless_queued;
}

static void release_all(void)
{
    for (size_t i = 0; i < held_count; i++)
        PMIX_RELEASE(held[i]);
    held_count = 0;
}

/* This runs after the get that has missed is in the list, and before any reply to it is read. The
 * owner of a get in the list holds its request too. */
static void hold_waiting_requests(int fd, short events, void *context)
{
    (void)fd, (void)events, (void)context;
    stop_intercepting();
    size_t count = pmix_list_get_size(&pmix_client_globals.pending_requests);
    if (count > capacity) {
        pmix_get_logic_t **larger = reallocarray(held, 2 * count, sizeof(void *));
        if (larger == NULL)
            return;
        held = larger;
        capacity = 2 * count;
    }
    release_all();
    pmix_cb_t *get;
    PMIX_LIST_FOREACH(get, &pmix_client_globals.pending_requests, pmix_cb_t) {
        if (get->lg != NULL) {
            PMIX_RETAIN(get->lg);
            held[held_count++] = get->lg;
        }
    }
}

void protect_pending_gets(pmix_list_t *found)
{
    if (!GET_USES_FREED_REQUEST)
        return;
    /* libpmix fetches into a pmix_cb_t, which has a request only if it is a get's. */
    pmix_cb_t *fetcher = (pmix_cb_t *)((char *)found - offsetof(pmix_cb_t, kvs));
    if (GET_ENDS_WHEN_QUEUED && fetcher->lg != NULL)
        intercept_end(fetcher);
    if (!has_event)
        pmix_event_assign(&event, pmix_globals.evbase, -1, 0, hold_waiting_requests, NULL);
    has_event = true;
    pmix_event_active(&event, EV_WRITE, 1);
}

void stop_protecting_gets(void)
{
    if (has_event)
        pmix_event_del(&event);
    has_event = false;
    release_all();
    free(held);
    held = NULL;
    capacity = 0;
}
