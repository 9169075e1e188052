/* succession COUNT RESIDENT_UID PASSING_UID RESIDENT PASSING: one server, under which the job
 * "resident" lives while COUNT others come and go. Each job is one rank, given as a shell command.
 *
 * In the current folder, the resident creates "ready" to let the others start, and finds "done"
 * after the last. The server prints what it holds after the first tenth of them, and at the end. */
#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/host/job.h"
#include "tests/host/must.h"
#include "tests/host/server.h"

static struct job job_of(const char *uid)
{
    uid_t id = strtoul(uid, NULL, 10);
    return (struct job){
        .nspace = "resident", .size = 1, .ranks_per_node = 1, .apps = 1, .uid = id, .gid = id};
}

static pid_t start(const struct job *job, char *command)
{
    job_register(job, 0);
    return job_start_rank(job, 0, (char *[]){"sh", "-c", command, NULL});
}

static void finish(const struct job *job, pid_t rank)
{
    int status = -1;
    waitpid(rank, &status, 0);
    if (exit_code_of(status, job->nspace) != 0)
        exit(1);
    job_deregister(job);
}

static int count_descriptors(void)
{
    DIR *folder = must_have(opendir("/proc/self/fd"));
    int count = 0;
    while (readdir(folder) != NULL)
        count++;
    closedir(folder);
    return count;
}

static void print_holdings(const char *when)
{
    int mappings = 0, segments = 0;
    FILE *maps = must_have(fopen("/proc/self/maps", "r"));
    for (char line[1024]; fgets(line, sizeof(line), maps) != NULL; mappings++)
        segments += strstr(line, "memfd:shmstore") != NULL;
    fclose(maps);
    struct mallinfo2 heap = mallinfo2();
    printf("%s descriptors %d mappings %d segments %d heap %zu\n", when, count_descriptors(),
           mappings, segments, heap.uordblks + heap.hblkhd);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "usage: succession COUNT RESIDENT_UID PASSING_UID RESIDENT PASSING");
    long count = strtol(argv[1], NULL, 10);
    struct job resident = job_of(argv[2]), passing = job_of(argv[3]);
    char folder[] = "server.XXXXXX"; /* libpmix may remove it */
    server_start(0, must_have(realpath(must_have(mkdtemp(folder)), NULL)), NULL);

    pid_t rank = start(&resident, argv[4]);
    while (access("ready", F_OK) != 0) {
        if (waitpid(rank, NULL, WNOHANG) != 0)
            errx(1, "the resident job ended early");
        usleep(10000);
    }
    for (long i = 1; i <= count; i++) {
        snprintf(passing.nspace, sizeof(passing.nspace), "passing%ld", i);
        finish(&passing, start(&passing, argv[5]));
        if (i == count / 10)
            print_holdings("early");
    }
    print_holdings("late");

    close(creat("done", 0644));
    finish(&resident, rank);
    print_holdings("last");
    MUST(PMIx_server_finalize());
    return 0;
}
