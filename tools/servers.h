/* Finds the node's shmstore servers, and maps their segments. Any local user can pose as a
 * server, so nothing that comes from one is trusted, and the search has a deadline. */
#ifndef TOOLS_SERVERS_H
#define TOOLS_SERVERS_H

#include "dstore/handover.h"
#include "dstore/lookup.h"
#include "tools/commands.h"

/* One replica of a namespace's segment, mapped here, and the server that it came from. */
struct replica {
    char socket[DS_SOCKET_NAME_SIZE];
    struct ucred server;
    char after[DS_NSPACE_SIZE]; /* the request that led here */
    char nspace[DS_NSPACE_SIZE];
    int fd;
    struct ds_segment segment;
};

/* The replica is closed when this returns. It returns false after it has reported a failure. */
typedef bool (*replica_fn)(const struct replica *replica, void *context);

/* Visits the first replica of each namespace, or of each that is called `nspace`. It obeys
 * --server and --timeout. Returns false if it had to report a failure. */
bool servers_search(const struct invocation *invocation, const char *nspace, replica_fn visit,
                    void *context);

/* Opens another replica of the same segment. False if there is none, or no longer. */
bool replica_open_another(const struct replica *earlier, unsigned index, struct replica *replica);
void replica_close(struct replica *replica);

/* The part of the segment that may be walked. */
struct ds_segment replica_readable(const struct replica *replica);

/* Prints why the server's answer is of no use, and returns false. */
bool replica_report_fault(const struct replica *replica, const char *reason);

/* Once this is true, the search stops. A long visit should too. */
bool servers_out_of_time(void);

#endif
