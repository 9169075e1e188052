#include "bench/node_cost/peak.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/run.h"

enum {
    INTERVAL_US = 500
};

static pthread_t watcher;
static atomic_bool stopping;
static double shared_before, peak;

/* Gives zero for a process that has ended. */
static double mib_in(const char *path, const char *field)
{
    FILE *file = fopen(path, "re");
    double mib = 0;
    for (char line[256]; file && fgets(line, sizeof(line), file);)
        if (strncmp(line, field, strlen(field)) == 0)
            mib = strtod(line + strlen(field), NULL) / 1024;
    if (file)
        fclose(file);
    return mib;
}

static double private_mib(pid_t pid)
{
    char path[32];
    snprintf(path, sizeof(path), "/proc/%d/status", pid);
    return mib_in(path, "RssAnon:");
}

static double shared_mib(void)
{
    return mib_in("/proc/meminfo", "Shmem:");
}

static void *watch(void *unused)
{
    for (; !stopping; usleep(INTERVAL_US)) {
        double now = private_mib(run->server) + shared_mib() - shared_before;
        for (uint32_t i = 0; i < run->job.local_ranks; i++)
            now += private_mib(run->rank_pids[i]);
        peak = MAX(peak, now);
    }
    return unused;
}

void peak_start_watching(void)
{
    sigset_t all, former;
    shared_before = shared_mib();
    /* The main thread waits for its signals. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    if (pthread_create(&watcher, NULL, watch, NULL) != 0)
        fail("cannot start a thread");
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

double peak_stop_watching(void)
{
    stopping = true;
    pthread_join(watcher, NULL);
    return peak;
}
