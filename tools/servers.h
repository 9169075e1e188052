/* Finds the node's shmstore servers, and borrows their segments. Any local user can pose as a
 * server, so nothing that comes from one is trusted, and the search has a deadline. */
#ifndef TOOLS_SERVERS_H
#define TOOLS_SERVERS_H

#include "dstore/handover.h"
#include "dstore/lookup.h"
#include "tools/commands.h"

/* One copy of a namespace's segment. */
struct sighting {
    char socket[DS_SOCKET_NAME_SIZE];
    struct ucred server;
    char after[DS_NSPACE_SIZE]; /* the request that led here */
    char nspace[DS_NSPACE_SIZE];
    int fd;
    struct ds_segment segment;
};

/* The sighting is closed when this returns. It returns false after it has reported a failure. */
typedef bool (*sighting_fn)(const struct sighting *sighting, void *context);

/* Visits the first copy of each namespace, or of each that is called `nspace`. It obeys
 * --server and --timeout. Returns false if it had to report a failure. */
bool servers_search(const struct invocation *invocation, const char *nspace, sighting_fn visit,
                    void *context);

/* Opens the given copy of what was sighted earlier. False if there is none, or no longer. */
bool sighting_open_copy(const struct sighting *earlier, unsigned copy, struct sighting *sighting);
void sighting_close(struct sighting *sighting);

/* The part of the segment that may be walked. */
struct ds_segment sighting_readable(const struct sighting *sighting);

/* Prints why the server's answer is of no use, and returns false. */
bool sighting_complain(const struct sighting *sighting, const char *reason);

/* Once this is true, the search stops. A long visit should too. */
bool servers_out_of_time(void);

#endif
