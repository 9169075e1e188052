#include "dstore/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

enum {
    MAX_CLOSING = 16
};

static atomic_uint closing;

bool ds_start_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    bool started = pthread_create(&thread, NULL, work, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

static void *close_descriptor(void *fd)
{
    close((int)(intptr_t)fd);
    closing--;
    return NULL;
}

bool ds_close_in_background(int *fd)
{
    if (*fd < 0)
        return true;
    unsigned others = closing++;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (others < MAX_CLOSING && ds_start_thread(close_descriptor, (void *)(intptr_t)*fd)) {
        *fd = -1;
        return true;
    }
    closing--;
    return false;
}
