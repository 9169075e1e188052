#include "tests/faults/visits.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/faults/exchange.h"

static int count_segments(void)
{
    int segments = 0;
    FILE *maps = must_have(fopen("/proc/self/maps", "re"));
    for (char line[1024]; fgets(line, sizeof(line), maps) != NULL;)
        segments += strstr(line, "memfd:shmstore") != NULL;
    fclose(maps);
    return segments;
}

/* The last job's segment goes a moment after the job. */
static void print_holdings(const char *when)
{
    for (int i = 0; i < 1000 && count_segments() > 1; i++)
        usleep(10000);
    int descriptors = 0;
    DIR *folder = must_have(opendir("/proc/self/fd"));
    while (readdir(folder) != NULL)
        descriptors++;
    closedir(folder);
    struct mallinfo2 heap = mallinfo2();
    printf("visitor-%s descriptors %d segments %d heap %zu\n", when, descriptors, count_segments(),
           heap.uordblks + heap.hblkhd);
}

static void read_job(const pmix_proc_t *rank)
{
    pmix_value_t *value;
    MUST(PMIx_Get(rank, "round1", NULL, 0, &value));
    if (value->type != PMIX_BYTE_OBJECT ||
        strncmp(value->data.bo.bytes, "round 1 of rank 0", 17) != 0)
        errx(WRONG_ANSWER, "wrong value of %s", rank->nspace);
    PMIX_VALUE_RELEASE(value);
}

void visit_jobs(const char *count)
{
    long jobs = strtol(count, NULL, 10), mapped = 0;
    FILE *arrived = must_have(fopen("arrived", "r+e")), *seen = must_have(fopen("seen", "r+e"));
    fclose(must_have(fopen("ready", "we")));
    pmix_proc_t rank = {.rank = 0};
    for (long i = 1; i <= jobs; i++) {
        if (fscanf(arrived, "%255s", rank.nspace) != 1)
            errx(1, "no job has arrived");
        read_job(&rank);
        read_job(&rank);
        mapped += count_segments() > 1;
        fputs("seen\n", seen);
        fflush(seen);
        if (i == jobs / 10 || i == jobs) {
            print_holdings(i == jobs ? "late" : "early");
            read_job(&rank); /* as under hash, this outlives its job */
        }
    }
    printf("mapped %ld\n", mapped);
    /* The last job may not have opened the pipe yet, and would then wait for a writer. */
    while (access("done", F_OK) != 0)
        usleep(10000);
    fclose(arrived);
    fclose(seen);
}
