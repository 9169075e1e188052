/* Preloaded: refuses mprotect, as a security policy may, so that PMIx_Get cannot be rebound. */
#include <errno.h>
#include <stddef.h>

__attribute__((visibility("default"))) int mprotect(void *address, size_t size, int protection)
{
    (void)address, (void)size, (void)protection;
    errno = EACCES;
    return -1;
}
