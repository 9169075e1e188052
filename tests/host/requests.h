/* What a rank can ask the launcher to do in its own server. The first directive of
 * PMIx_Job_control has one of these keys, and the request is about the caller's namespace. A
 * tool's request is about the job that was launched first. */
#ifndef TESTS_HOST_REQUESTS_H
#define TESTS_HOST_REQUESTS_H

/* Replies with the oldest registration that this request has not yet reported, if there is one:
 * an array of PMIX_NSPACE, and then all that was registered but for the two maps. */
#define LAUNCH_REPORT "launch.report"

/* Registers the other directives as a job with one local rank, which never starts. The value is
 * its namespace. Without other directives, deregisters that job. */
#define LAUNCH_OTHER_JOB "launch.other"

/* Hands the other directives to PMIx_server_register_nspace, as an update. */
#define LAUNCH_UPDATE "launch.update"

/* The same, as a second registration. */
#define LAUNCH_REGISTER_AGAIN "launch.again"

/* Calls PMIx_Store_internal with each of the other directives, for the process in the value. */
#define LAUNCH_STORE "launch.store"

/* Calls PMIx_Get for the process in the value. The second directive's value is the key, and the
 * rest are qualifiers. The result is the only element of the reply. */
#define LAUNCH_GET "launch.get"

/* These call PMIx_Resolve_peers for the node named in the value, and PMIx_Resolve_nodes. */
#define LAUNCH_RESOLVE_PEERS "launch.peers"
#define LAUNCH_RESOLVE_NODES "launch.nodes"

/* The rank in the value has ended, and moves to the node in the second directive's value. That
 * node starts it again, with LAUNCH_RESTARTED set. Every node with a rank must be told. */
#define LAUNCH_MOVE "launch.move"

#endif
