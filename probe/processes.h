/* What /proc tells an ordinary user about a rank and its server. */
#ifndef PROBE_PROCESSES_H
#define PROBE_PROCESSES_H

#include <stdbool.h>

struct process {
    char name[64];
    unsigned long parent;
    unsigned long anonymous_kib, resident_kib;
};

/* Both return zeros for a process that cannot be seen. */
struct process own_process(void);
struct process server_process(void);

bool maps_a_segment(void);

#endif
