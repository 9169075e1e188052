/* A process's memory, as the kernel accounts for it. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include <sys/types.h>

/* The sizes are in MiB. */
struct memory {
    double pss;         /* all of it, with shared pages divided among their users */
    double segment_pss; /* the part of that which lies in shmstore's segments */
    double anonymous;   /* the heap, the stacks and the other pages that only it has written */
    double mapped;      /* the virtual size of its shared mappings */
    double resident;    /* the part of those that it has touched */
    unsigned attached;  /* how many of the processes map a segment of shmstore's */
};

struct memory memory_of(pid_t pid);
/* Sums the PSS and the attachments of a process group, without its leader. */
struct memory memory_of_group(pid_t leader);

/* Fills in the server's and the node's among `figures`, by enum memory_figure. */
void memory_record_node(pid_t server, struct memory ranks, double *figures);

#endif
