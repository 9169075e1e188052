/* The subcommands. Each returns the exit status. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include <stdbool.h>
#include <sys/types.h>

enum {
    EXIT_USAGE = 2
};

struct invocation {
    bool json;
    pid_t server;     /* 0 for any */
    unsigned timeout; /* seconds */
    int count;
    char **operands; /* ends with NULL */
};

int command_run(const struct invocation *invocation);
int command_check(const struct invocation *invocation);
int command_ls(const struct invocation *invocation);
int command_dump(const struct invocation *invocation);

/* The two halves of check's job. They are programs of their own, so that libpmix starts afresh. */
int command_check_server(const struct invocation *invocation);
int command_check_rank(const struct invocation *invocation);

__attribute__((format(printf, 1, 2))) _Noreturn void refuse_usage(const char *format, ...);
unsigned long parse_number(const char *text, unsigned long min, unsigned long max,
                           const char *what);

/* Returns `status`, or a failure if standard output has lost anything. */
int finish_output(int status);

#endif
