/* crowd STEP...: one server with several jobs, which takes the steps in `steps` below, each as
 * NAME=ARGUMENT. Like a launcher, it holds three descriptors for each rank that it has started. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/host/job.h"
#include "tests/host/must.h"
#include "tests/host/server.h"

enum {
    MAX_JOBS = 256,
    STREAMS = 3,
};

static struct job jobs[MAX_JOBS];
static unsigned job_count;
static char *command;

static void register_job(char *ranks)
{
    if (job_count == MAX_JOBS)
        errx(2, "too many jobs");
    struct job *job = &jobs[job_count];
    *job = (struct job){.size = atoi(ranks),
                        .ranks_per_node = atoi(ranks),
                        .apps = 1,
                        .uid = getuid(),
                        .gid = getgid(),
                        .universe = 4096};
    snprintf(job->nspace, sizeof(job->nspace), "job%u", job_count++);
    job_register(job, 0);
}

static void register_jobs_elsewhere(char *count)
{
    pmix_info_t maps[] = {{PMIX_NODE_MAP, .value = {PMIX_STRING, .data.string = "node1,node2"}},
                          {PMIX_PROC_MAP, .value = {PMIX_STRING, .data.string = "0;1"}}};
    for (int i = atoi(count); i > 0; i--) {
        pmix_nspace_t nspace;
        snprintf(nspace, sizeof(nspace), "elsewhere%d", i);
        MUST(PMIx_server_register_nspace(nspace, 0, maps, 2, NULL, NULL));
    }
}

/* PRRTE does this for each prun. */
static void register_tools(char *count)
{
    pmix_info_t size = {PMIX_JOB_SIZE, .value = {PMIX_UINT32, .data.uint32 = 1}};
    for (int i = atoi(count); i > 0; i--) {
        pmix_nspace_t nspace;
        snprintf(nspace, sizeof(nspace), "tool%d", i);
        MUST(PMIx_server_register_nspace(nspace, 1, &size, 1, NULL, NULL));
    }
}

static void set_command(char *text)
{
    command = text;
}

static void start_job(char *number)
{
    const struct job *job = &jobs[atoi(number) % MAX_JOBS];
    for (pmix_rank_t rank = 0; rank < job->size; rank++) {
        for (int i = 0; i < STREAMS; i++)
            if (open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
                err(1, "starting rank %u of %s", rank, job->nspace);
        job_start_rank(job, rank, (char *[]){"sh", "-c", command, NULL});
    }
}

static void set_limit(char *descriptors)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = atoi(descriptors);
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        err(1, "setrlimit");
}

static void await_file(char *name)
{
    while (access(name, F_OK) != 0)
        usleep(2000);
}

static void run_shell(char *text)
{
    if (system(text) != 0)
        errx(1, "'%s' failed", text);
}

static const struct step {
    const char *name;
    void (*take)(char *argument);
} steps[] = {
    {"register", register_job},             /* =RANKS, as job0, job1 and so on */
    {"elsewhere", register_jobs_elsewhere}, /* =COUNT */
    {"tools", register_tools},              /* =COUNT */
    {"command", set_command},               /* =COMMAND, for the ranks that are started next */
    {"start", start_job},                   /* =NUMBER */
    {"limit", set_limit},                   /* =DESCRIPTORS */
    {"await", await_file},                  /* =FILE */
    {"sh", run_shell},                      /* =COMMAND */
};

static void take_step(char *words)
{
    const char *name = strsep(&words, "=");
    for (size_t i = 0; words != NULL && i < sizeof(steps) / sizeof(*steps); i++) {
        if (strcmp(name, steps[i].name) == 0) {
            steps[i].take(words);
            return;
        }
    }
    errx(2, "no such step: %s", name);
}

int main(int argc, char **argv)
{
    char folder[] = "server.XXXXXX"; /* libpmix may remove it */
    alarm(40);
    server_start(0, must_have(realpath(must_have(mkdtemp(folder)), NULL)), NULL);
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    int failed = 0;
    for (int status; wait(&status) > 0;)
        failed |= exit_code_of(status, "a rank");
    MUST(PMIx_server_finalize());
    return failed != 0;
}
