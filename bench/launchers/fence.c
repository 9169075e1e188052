/* This is preloaded into the node's daemon, and takes the place of the launcher's collective, which
 * would wait for the absent nodes. A collecting fence gets their values from absent-values' file.
 */
#include <dlfcn.h>
#include <err.h>
#include <pmix_server.h>
#include <stdio.h>
#include <sys/stat.h>

#include "bench/collects_data.h"

/* Reading the file costs the daemon about what receiving it would: one buffer, and one copy. */
static char *append_absent_values(char *local, size_t *size)
{
    const char *path = getenv("LAUNCH_ABSENT_VALUES");
    FILE *file = path ? fopen(path, "re") : NULL;
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        err(EXIT_FAILURE, "cannot open the absent nodes' values");
    char *all = realloc(local, *size + status.st_size);
    if (!all || fread(all + *size, status.st_size, 1, file) != 1)
        err(EXIT_FAILURE, "cannot read the absent nodes' values");
    fclose(file);
    *size += status.st_size;
    return all;
}

static pmix_status_t complete_fence(const pmix_proc_t procs[], size_t proc_count,
                                    const pmix_info_t info[], size_t info_count, char *data,
                                    size_t size, pmix_modex_cbfunc_t done, void *done_data)
{
    (void)procs, (void)proc_count;
    if (collects_data(info, info_count))
        data = append_absent_values(data, &size);
    done(PMIX_SUCCESS, data, size, done_data, free, data);
    return PMIX_SUCCESS;
}

__attribute__((visibility("default"))) pmix_status_t
PMIx_server_init(pmix_server_module_t *module, pmix_info_t info[], size_t ninfo)
{
    __typeof__(PMIx_server_init) *next = dlsym(RTLD_NEXT, "PMIx_server_init");
    module->fence_nb = complete_fence;
    return next(module, info, ninfo);
}
