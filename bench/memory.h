/* A process's memory, as the kernel accounts for it. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include <stdbool.h>
#include <sys/types.h>

/* In MiB. */
struct memory {
    double pss;      /* all of it, with shared pages divided among their users */
    double mapped;   /* the virtual size of its shared mappings */
    double resident; /* the part of those that it has touched */
    bool maps_shmstore;
};

struct memory memory_of(pid_t pid);

#endif
