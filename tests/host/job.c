#include "tests/host/job.h"

#include <grp.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/host/must.h"

pmix_rank_t job_app_leader(const struct job *job, uint32_t app)
{
    return (app * job->size + job->apps - 1) / job->apps;
}

pmix_rank_t job_next_rank_on(const struct job *job, uint32_t node, pmix_rank_t rank)
{
    while (rank < job->size && job_node_of(job, rank) != node)
        rank++;
    return rank;
}

uint32_t job_ranks_on(const struct job *job, uint32_t node)
{
    uint32_t count = 0;
    FOR_EACH_RANK_ON(rank, job, node)
        count++;
    return count;
}

static struct node_name name_of(const struct job *job, const char *prefix, uint32_t node)
{
    struct node_name name;
    snprintf(name.text, sizeof name.text, job->quirks & JOB_DOMAINS ? "%s%u.rack%u" : "%s%u",
             prefix, node, node);
    return name;
}

struct node_name job_node_name(const struct job *job, uint32_t node)
{
    return name_of(job, "node", node);
}

struct node_name job_server_name(const struct job *job, uint32_t node)
{
    return name_of(job, job->quirks & JOB_RENAMED ? "host" : "node", node);
}

void job_register_rank(const struct job *job, pmix_rank_t rank)
{
    pmix_proc_t proc;
    PMIX_LOAD_PROCID(&proc, job->nspace, rank);
    MUST(PMIx_server_register_client(&proc, job->uid, job->gid, NULL, NULL, NULL));
}

void job_register(const struct job *job, uint32_t node)
{
    pmix_data_array_t info = job_info(job, node);
    MUST(PMIx_server_register_nspace(job->nspace, job_ranks_on(job, node), info.array, info.size,
                                     NULL, NULL));
    PMIx_Data_array_destruct(&info);
    FOR_EACH_RANK_ON(rank, job, node)
        job_register_rank(job, rank);
}

void job_deregister(const struct job *job)
{
    PMIx_server_deregister_nspace(job->nspace, NULL, NULL);
}

static bool become_user(const struct job *job)
{
    return job->uid == geteuid() ||
           (setgroups(0, NULL) == 0 && setgid(job->gid) == 0 && setuid(job->uid) == 0);
}

pid_t job_start_process(const struct job *job, char *const argv[], char *const environment[])
{
    pid_t pid = fork();
    if (pid < 0)
        err(1, "fork");
    if (pid > 0)
        return pid;

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (become_user(job))
        execvpe(argv[0], argv, environment);
    warn("%s", argv[0]);
    _exit(127);
}

pid_t job_start_rank(const struct job *job, pmix_rank_t rank, char *const argv[])
{
    pmix_proc_t proc;
    char **environment;
    PMIX_LOAD_PROCID(&proc, job->nspace, rank);
    PMIX_ARGV_COPY(environment, environ);
    MUST(PMIx_server_setup_fork(&proc, &environment));
    pid_t pid = job_start_process(job, argv, environment);
    PMIX_ARGV_FREE(environment);
    return pid;
}

int exit_code_of(int wait_status, const char *who)
{
    if (WIFSIGNALED(wait_status)) {
        warnx("%s was killed by signal %d", who, WTERMSIG(wait_status));
        return 128 + WTERMSIG(wait_status);
    }
    if (WEXITSTATUS(wait_status) != 0)
        warnx("%s exited with status %d", who, WEXITSTATUS(wait_status));
    return WEXITSTATUS(wait_status);
}
