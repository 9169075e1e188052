/* Reads the values that ranks have published with PMIx_Put in place, with no copy.
 *
 * Caveats first:
 * - Only the caller's own namespace, and only byte objects and strings, can be viewed.
 * - A view shows what has reached this node. It never waits and never asks the server: make a
 *   collecting fence first, or turn to PMIx_Get when the status is not SHMSTORE_OK.
 * - A view shows the published value, not one that the caller stored with PMIx_Store_internal or
 *   has not yet committed.
 * - A handle keeps the memory of everything that was viewed through it. Release it when done.
 * - Any thread may use a handle, but only one at a time. */
#ifndef SHMSTORE_H
#define SHMSTORE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum shmstore_status {
    SHMSTORE_OK = 0,
    SHMSTORE_INACTIVE = 1,  /* shmstore does not serve this process or namespace: use PMIx_Get */
    SHMSTORE_NOT_FOUND = 2, /* the node does not have the value; PMIx_Get may still fetch it */
    SHMSTORE_NOT_BYTES = 3, /* the value has another type: use PMIx_Get */
    SHMSTORE_INVALID = 4,   /* a NULL pointer, an empty or overlong key, or ranks past 2^32 */
    SHMSTORE_NO_MEMORY = 5
} shmstore_status;

typedef struct shmstore_handle shmstore_handle;

/* Read-only, aligned to 8 bytes, and unchanged until the handle is released. A string's size
 * counts its NUL. `data` is NULL only if there is no view. */
typedef struct shmstore_bytes {
    const void *data;
    size_t size;
} shmstore_bytes;

/* Resolves a key, which need not have been published yet. Call it after PMIx_Init. A NULL `nspace`
 * is the caller's own. On failure *handle is NULL. */
shmstore_status shmstore_open(const char *nspace, const char *key, shmstore_handle **handle);

/* Views the newest value that the node has for one rank. */
shmstore_status shmstore_view(shmstore_handle *handle, uint32_t rank, shmstore_bytes *view);

/* Fills views[i] for rank first + i. Returns the first status other than SHMSTORE_OK, if any; the
 * views that could be had are filled in even so. */
shmstore_status shmstore_view_range(shmstore_handle *handle, uint32_t first, uint32_t count,
                                    shmstore_bytes *views);

/* Ends the handle's views. It may come after PMIx_Finalize. NULL is ignored. */
void shmstore_release(shmstore_handle *handle);

/* Never NULL. */
const char *shmstore_status_text(shmstore_status status);

#ifdef __cplusplus
}
#endif

#endif
