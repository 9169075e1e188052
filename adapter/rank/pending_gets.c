#include "adapter/rank/pending_gets.h"

#include "adapter/rank/events.h"
#include "adapter/rank/private.h"

static struct pmix_event event;
static bool has_event;

/* Only libpmix's progress thread touches these, until it has ended. */
static void **held;
static size_t held_count, capacity;

static void *intercepted;
static pmix_value_cbfunc_t own_callback;

/* A get is a pmix_cb_t, and its request a pmix_get_logic_t. */
static size_t request_offset(void)
{
    return layout->callback - CALLBACK_REQUEST_BEFORE_END;
}

static size_t found_offset(void)
{
    return request_offset() - CALLBACK_REQUEST_AFTER_KVS - pmix_list_t_class.size;
}

static void *request_of(const void *get)
{
    return FIELD(void *, get, request_offset());
}

static pmix_value_cbfunc_t *callback_of(void *get)
{
    return &FIELD(pmix_value_cbfunc_t, get, found_offset() - CALLBACK_FUNCTION_BEFORE_KVS);
}

static bool is_nonblocking(void *get)
{
    return *((bool *)callback_of(get) - CALLBACK_CHECKED_BEFORE_FUNCTION(pmix_buffer_t_class.size));
}

static void *stop_intercepting(void)
{
    void *get = intercepted;
    if (get != NULL)
        *callback_of(get) = own_callback;
    intercepted = NULL;
    return get;
}

static void end_unless_queued(pmix_status_t status, pmix_value_t *value, void *context)
{
    void *get = stop_intercepting();
    if (last_item(pending_requests()) != get) {
        own_callback(status, value, context);
    } else if (is_nonblocking(get)) { /* libpmix is about to release it */
        retain_object(request_of(get));
        retain_object(get);
    }
}

/* libpmix's next step is to end the get or to queue it, so one get at a time is enough. */
static void intercept_end(void *get)
{
    stop_intercepting();
    intercepted = get;
    own_callback = *callback_of(get);
    *callback_of(get) = end_unless_queued;
}

static void release_all(void)
{
    for (size_t i = 0; i < held_count; i++)
        release_object(held[i]);
    held_count = 0;
}

/* This runs after the get that has missed is in the list, and before any reply to it is read. The
 * owner of a get in the list holds its request too. */
static void hold_waiting_requests(int fd, short events, void *context)
{
    (void)fd, (void)events, (void)context;
    stop_intercepting();
    size_t count = list_length(pending_requests());
    if (count > capacity) {
        void **larger = reallocarray(held, 2 * count, sizeof(void *));
        if (larger == NULL)
            return;
        held = larger;
        capacity = 2 * count;
    }
    release_all();
    for (void *get = NULL; (get = next_item(pending_requests(), get)) != NULL;) {
        if (request_of(get) != NULL) {
            retain_object(request_of(get));
            held[held_count++] = request_of(get);
        }
    }
}

void protect_pending_gets(pmix_list_t *found)
{
    if (!GET_USES_FREED_REQUEST)
        return;
    /* libpmix fetches into a pmix_cb_t, which has a request only if it is a get's. */
    void *fetcher = (char *)found - found_offset();
    if (GET_ENDS_WHEN_QUEUED && request_of(fetcher) != NULL)
        intercept_end(fetcher);
    if (!has_event)
        assign_event(&event, hold_waiting_requests);
    has_event = true;
    activate_event(&event);
}

void stop_protecting_gets(void)
{
    if (has_event)
        delete_event(&event);
    has_event = false;
    release_all();
    free(held);
    held = NULL;
    capacity = 0;
}
