#include "server_glue/heap.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

#include "adapter/libpmix.h"

enum {
    LARGE_JOB = 2048,
    FIRST_DELAY_MS = 250,
    LAST_DELAY_MS = 8000,
};

static atomic_bool is_due_at_fork;
static pmix_event_t timer;
static bool has_timer;
static long delay_ms;

/* Not in setup_fork, which Slurm calls only in the child. */
static void before_fork(void)
{
    if (atomic_exchange(&is_due_at_fork, false))
        malloc_trim(0);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, NULL, NULL);
}

static void start_timer(long milliseconds)
{
    delay_ms = milliseconds;
    pmix_event_add(&timer, (&(struct timeval){delay_ms / 1000, delay_ms % 1000 * 1000}));
}

/* For a host that forks nothing. Nobody tells us when it has freed its data, so we try again. */
static void on_timer(int fd, short events, void *context)
{
    (void)fd, (void)events, (void)context;
    malloc_trim(0);
    if (delay_ms < LAST_DELAY_MS)
        start_timer(2 * delay_ms);
}

void trim_heap_after_registration(uint32_t ranks)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (ranks < LARGE_JOB)
        return;
    pthread_once(&once, watch_forks);
    is_due_at_fork = true;
    if (!has_timer)
        pmix_event_assign(&timer, pmix_globals.evbase, -1, 0, on_timer, NULL);
    has_timer = true;
    start_timer(FIRST_DELAY_MS);
}

void stop_trimming_heap(void)
{
    is_due_at_fork = false;
    if (has_timer)
        pmix_event_del(&timer);
    has_timer = false;
}
