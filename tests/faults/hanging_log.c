/* Preloaded: a write to a file that is open for appending never returns, as on a dead NFS mount. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) ssize_t hanging_write(int fd, const void *bytes,
                                                             size_t size) __asm__("write");

ssize_t hanging_write(int fd, const void *bytes, size_t size)
{
    int flags = fcntl(fd, F_GETFL);
    if (fd > STDERR_FILENO && flags >= 0 && flags & O_APPEND)
        for (;;)
            pause();
    return syscall(SYS_write, fd, bytes, size);
}
