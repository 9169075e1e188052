/*
 * Preloaded into prted. When jobs connect across nodes, connect_release of PRRTE 3 creates one info
 * and destructs the second, which corrupts the daemon's heap on any store. This gives it a second.
 */
#include <dlfcn.h>
#include <pmix.h>

/* The headers of PMIx 4.2.2 lack it. */
__attribute__((visibility("default"))) pmix_info_t *PMIx_Info_create(size_t n);

pmix_info_t *PMIx_Info_create(size_t n)
{
    __typeof__(PMIx_Info_create) *next = dlsym(RTLD_NEXT, "PMIx_Info_create");
    if (n != 1)
        return next(n);

    pmix_info_t *first = next(1);
    pmix_info_t *pair = calloc(2, sizeof *pair);
    if (first == NULL || pair == NULL)
        abort();
    pair[0] = *first;
    free(first);
    return pair;
}
