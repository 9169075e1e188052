/* One line of the job log. Sites store these lines, so a field never changes its meaning. This
 * needs only libc. */
#ifndef JOBLOG_RECORD_H
#define JOBLOG_RECORD_H

#include <stdint.h>

#include "adapter/fallback.h"
#include "joblog/writer.h"

#define UNKNOWN_UID ((uid_t)-1)

enum {
    MAX_UNSERVED_GROUPS = 6 /* so that a line fits into a message of syslog */
};

/* The ranks that have one release of PMIx, and lack the segment for one cause. */
struct unserved_ranks {
    bool is_in_use;
    int release; /* zero if they have not connected */
    uint32_t cause, count;
    char *library;      /* or NULL */
    const char *reason; /* a REASON of fallback.h, or NULL */
};

/* docs/monitoring.md explains these. A text that is NULL is left out. */
struct record {
    const char *nspace, *host;
    uid_t uid;
    int release;
    const char *library, *declined, *detail;
    uint32_t ranks, local_ranks, attached;
    const uint32_t *fallbacks;             /* FALLBACK_CAUSES of them */
    const struct unserved_ranks *unserved; /* MAX_UNSERVED_GROUPS of them, or NULL */
    uint64_t segment_bytes;
    unsigned replicas;
    const char *registration, *registration_reason;
    uint64_t registration_ns, fence_ns;
};

void log_record(const struct job_log *log, const struct record *record);

#endif
