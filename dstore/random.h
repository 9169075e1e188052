#ifndef DSTORE_RANDOM_H
#define DSTORE_RANDOM_H

#include <stdbool.h>
#include <sys/random.h>

#ifndef GRND_INSECURE
#define GRND_INSECURE 0x4 /* Linux 5.6 */
#endif

/* Never waits. Just after a boot the bytes may be weak, which is better than no segment: what
 * keeps users apart is the check of their uid. */
static inline bool ds_random(void *bytes, size_t size)
{
    return getrandom(bytes, size, GRND_NONBLOCK) == (ssize_t)size ||
           getrandom(bytes, size, GRND_INSECURE) == (ssize_t)size;
}

#endif
