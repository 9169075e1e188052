#include "adapter/kernel_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool read_kernel_line(const char *path, char *line, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    errno = EOVERFLOW;
    ssize_t length = read(fd, line, size);
    close(fd);
    if (length <= 0 || line[length - 1] != '\n')
        return false;
    line[length - 1] = '\0';
    return true;
}
