/* Preloaded after fail.so: leads the plugin down paths that would otherwise depend on chance or on
 * the machine. STEER holds any of these words:
 *
 * late         a rank's request is not there when the server accepts it; otherwise it always is
 * numa         the machine has a second NUMA node, and the odd ranks run on the second processor
 * old-kernel   memfd_create knows only the flags of Linux 5.1
 *
 * Work that is given to io_uring is never done before somebody waits for it, and reserved address
 * space never starts on a huge page's boundary. */
#include <dlfcn.h>
#include <errno.h>
#include <numaif.h>
#include <poll.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#if HAVE_LIBURING
#include <liburing.h>
#endif

#define EXPORT __attribute__((visibility("default")))
#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum {
    REQUEST_WAIT_MS = 1000
};

static _Thread_local int unready_fd = -1;

static bool steers(const char *word)
{
    return strstr(getenv("STEER") ?: "", word) != NULL;
}

static bool is_handover_connection(int fd)
{
    int type = 0;
    getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof(type)});
    return type == SOCK_SEQPACKET;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names vary */

EXPORT int accept4(int listener, __SOCKADDR_ARG address, socklen_t *size, int flags)
{
    int fd = REAL(accept4)(listener, address, size, flags);
    if (fd < 0 || !is_handover_connection(fd))
        return fd;
    if (steers("late"))
        unready_fd = fd;
    else
        poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, REQUEST_WAIT_MS);
    return fd;
}

EXPORT ssize_t recv(int fd, void *bytes, size_t size, int flags)
{
    if (fd != unready_fd || !is_handover_connection(fd))
        return REAL(recv)(fd, bytes, size, flags);
    unready_fd = -1;
    errno = EAGAIN;
    return -1;
}

EXPORT long get_mempolicy(int *mode, unsigned long *nodes, unsigned long max_node, void *address,
                          unsigned flags)
{
    if (flags != MPOL_F_MEMS_ALLOWED || !steers("numa"))
        return REAL(get_mempolicy)(mode, nodes, max_node, address, flags);
    memset(nodes, 0, (max_node - 1) / 8);
    nodes[0] = 3;
    return 0;
}

EXPORT int sched_getcpu(void)
{
    return steers("numa") ? (int)(strtol(getenv("PMIX_RANK") ?: "0", NULL, 10) % 2)
                          : REAL(sched_getcpu)();
}

EXPORT int memfd_create(const char *name, unsigned flags)
{
    if (!steers("old-kernel") || (flags & ~(MFD_CLOEXEC | MFD_ALLOW_SEALING)) == 0)
        return REAL(memfd_create)(name, flags);
    errno = EINVAL;
    return -1;
}

EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (address != NULL || protection != PROT_NONE || flags != (MAP_PRIVATE | MAP_ANONYMOUS))
        return REAL(mmap)(address, size, protection, flags, fd, offset);
    size_t page = getpagesize();
    char *room = REAL(mmap)(NULL, size + page, protection, flags, fd, offset);
    return room != MAP_FAILED && (uintptr_t)room % (2 * page) == 0 ? room + page : room;
}

#if HAVE_LIBURING
EXPORT int io_uring_submit(struct io_uring *ring)
{
    return (int)io_uring_sq_ready(ring);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): liburing's inline waits call it */
EXPORT int __io_uring_get_cqe(struct io_uring *ring, struct io_uring_cqe **done, unsigned submit,
                              unsigned wait, sigset_t *signals)
{
    REAL(io_uring_submit)(ring);
    return REAL(__io_uring_get_cqe)(ring, done, submit, wait, signals);
}
#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
