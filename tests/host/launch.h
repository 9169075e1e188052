/* The launcher is a hub that forks one server process per node, and relays between them. */
#ifndef TESTS_HOST_LAUNCH_H
#define TESTS_HOST_LAUNCH_H

#include "tests/host/link.h"

struct options {
    struct job job;
    uint32_t nodes;
    char **command;
    char *tool;
    const char *modex_log;
    const char *folder;
    unsigned deadline;
    bool keep_going;
};

/* Both return the process's exit code. */
int hub_run(const struct options *launch_options);
int node_run(const struct options *launch_options, uint32_t number, int link);

/* Between a node's main loop and its upcalls, which run on libpmix's thread. */
extern const pmix_server_module_t upcalls;
void upcalls_complete(const struct message *reply, char *payload);
void upcalls_serve_modex(const struct message *request);
void node_send(struct message *message, const void *payload);
void upcalls_run_request(const struct message *message);
pmix_status_t request_run(struct job *job, const pmix_info_t directives[], size_t count,
                          pmix_value_t *result);
void node_move_rank(struct job *job, pmix_rank_t rank, uint32_t destination);
struct job *node_find_job(const char *nspace);
const struct job *node_take_unreported_job(void);
const struct options *node_options(void);
uint32_t node_number(void);

#endif
