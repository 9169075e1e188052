/* absent-values NSPACE RANKS LOCAL_RANKS FILE: writes what the servers of the other nodes would
 * add to a collecting fence. It is a program of its own, so that it costs the daemon nothing. */
#include <err.h>
#include <pmix_server.h>
#include <stdio.h>

#include "bench/fence_data.h"
#include "bench/launchers/values.h"
#include "bench/run.h"

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: absent-values NSPACE RANKS LOCAL_RANKS FILE");
    struct job job = {.ranks = atoi(argv[2]),
                      .local_ranks = atoi(argv[3]),
                      .keys = KEYS,
                      .value_size = VALUE_SIZE};
    fence_data_set_nspace(argv[1]);

    /* libpmix packs nothing until it has been initialized. */
    must(PMIx_server_init(&(pmix_server_module_t){0}, NULL, 0), "PMIx_server_init");
    struct fence_data *data = fence_data_gather(&job, NULL, 0, job.ranks, 0);
    FILE *file = fopen(argv[4], "w");
    if (!file || fwrite(data->bytes, 1, data->size, file) != data->size || fclose(file) != 0)
        err(EXIT_FAILURE, "%s", argv[4]);
    fence_data_free(data);
    must(PMIx_server_finalize(), "PMIx_server_finalize");
    return EXIT_SUCCESS;
}
