/* spoilt_fence COMMAND...: one server of a job of two nodes, which runs the command as rank 0. Of
 * the data of its nth collecting fence it returns only the first n bytes. */
#include <stdio.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/host/job.h"
#include "tests/host/must.h"
#include "tests/host/server.h"

static pmix_status_t cut_fence_short(const pmix_proc_t procs[], size_t proc_count,
                                     const pmix_info_t info[], size_t info_count, char *data,
                                     size_t size, pmix_modex_cbfunc_t done, void *context)
{
    static size_t kept;
    (void)procs, (void)proc_count, (void)info, (void)info_count;
    kept++;
    done(PMIX_SUCCESS, data, MIN(kept, size), context, free, data);
    return PMIX_SUCCESS;
}

int main(int argc, char **argv)
{
    const struct job job = {.nspace = "job",
                            .size = 2,
                            .ranks_per_node = 1,
                            .apps = 1,
                            .uid = getuid(),
                            .gid = getgid()};
    char folder[] = "server.XXXXXX";
    int status = -1;
    if (argc < 2)
        errx(2, "usage: spoilt_fence COMMAND...");
    server_start(0, must_have(realpath(must_have(mkdtemp(folder)), NULL)),
                 &(pmix_server_module_t){.fence_nb = cut_fence_short});
    job_register(&job, 0);
    waitpid(job_start_rank(&job, 0, argv + 1), &status, 0);
    MUST(PMIx_server_finalize());
    return exit_code_of(status, "the rank");
}
