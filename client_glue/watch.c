#include "client_glue/watch.h"

#include <sys/epoll.h>

#include "adapter/hash.h"
#include "adapter/rank/events.h"

/* A mailbox is always readable, and not every back end of libevent can wait for an edge. */
static int mailboxes = -1;
static struct ds_file_id mailboxes_id;
static struct pmix_event event;
static mailbox_news_fn tell;

static void on_readable(int fd, short events, void *context)
{
    (void)events, (void)context;
    HOLD_HASH_LOCK;
    struct epoll_event news;
    if (epoll_wait(fd, &news, 1, 0) == 1)
        tell(news.data.ptr, news.events & EPOLLRDHUP);
}

bool start_watching(mailbox_news_fn on_news)
{
    struct ds_error unreported;
    tell = on_news;
    mailboxes = epoll_create1(EPOLL_CLOEXEC);
    if (mailboxes >= 0 && ds_descriptor_affordable(mailboxes, &unreported) &&
        ds_file_identify(mailboxes, &mailboxes_id) &&
        watch_descriptor(&event, mailboxes, on_readable))
        return true;
    ds_close(&mailboxes);
    return false;
}

bool watch_mailbox(struct attachment *job)
{
    struct epoll_event wanted = {EPOLLIN | EPOLLRDHUP | EPOLLET, .data.ptr = job};
    return epoll_ctl(mailboxes, EPOLL_CTL_ADD, job->reader.mailbox, &wanted) == 0;
}

void unwatch_mailbox(const struct attachment *job)
{
    epoll_ctl(mailboxes, EPOLL_CTL_DEL, job->reader.mailbox, NULL);
}

void stop_watching(void)
{
    if (mailboxes >= 0)
        delete_event(&event);
    if (ds_file_is(mailboxes, mailboxes_id))
        close(mailboxes);
    mailboxes = -1;
}
