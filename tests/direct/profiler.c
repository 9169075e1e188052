/* Preloaded, it counts the calls of PMIx_Get, as a profiler would. */
#include <dlfcn.h>
#include <pmix.h>
#include <stdio.h>

static int calls;

__attribute__((visibility("default"))) pmix_status_t PMIx_Get(const pmix_proc_t *proc,
                                                              const char key[],
                                                              const pmix_info_t info[],
                                                              size_t ninfo, pmix_value_t **val)
{
    __typeof__(PMIx_Get) *next = dlsym(RTLD_NEXT, "PMIx_Get");
    calls += strcmp(key, "hello") == 0;
    return next(proc, key, info, ninfo, val);
}

__attribute__((destructor)) static void report(void)
{
    printf("profiled %d\n", calls);
}
