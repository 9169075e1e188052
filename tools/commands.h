/* The subcommands. Each returns the exit status. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/usage.h"

enum {
    MAX_PAIRS = 1000
};

struct invocation {
    bool json;
    bool quiet;
    bool all;
    bool user;
    bool trace;
    const char *pmix; /* where a PMIx is installed, or NULL */
    pid_t server;     /* 0 for any */
    unsigned timeout; /* seconds */
    unsigned pairs;
    const char *since, *until;
    int count;
    char **operands; /* ends with NULL */
};

int command_enable(const struct invocation *invocation);
int command_disable(const struct invocation *invocation);
int command_run(const struct invocation *invocation);
int command_compare(const struct invocation *invocation);
int command_check(const struct invocation *invocation);
int command_ls(const struct invocation *invocation);
int command_dump(const struct invocation *invocation);
int command_report(const struct invocation *invocation);

/* What starts mpirun's daemons on other nodes during a comparison. */
int command_compare_daemon(const struct invocation *invocation);

/* What `disable` does for one PMIx, or for one user. */
int disable_pmix(const struct invocation *invocation);

/* The two halves of check's job. They are programs of their own, so that libpmix starts afresh. */
int command_check_server(const struct invocation *invocation);
int command_check_rank(const struct invocation *invocation);

unsigned long parse_number(const char *text, unsigned long min, unsigned long max,
                           const char *what);

#endif
