/* forbid CALL[,CALL...] COMMAND...: runs COMMAND with those system calls failing with EPERM. */
#include <err.h>
#include <errno.h>
#include <seccomp.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: forbid CALL[,CALL...] COMMAND...");
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    for (const char *name; (name = strsep(&argv[1], ",")) != NULL;)
        if (seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), seccomp_syscall_resolve_name(name), 0))
            errx(2, "cannot forbid %s", name);
    if (seccomp_load(filter) != 0)
        errx(2, "cannot load the filter");
    execvp(argv[2], argv + 2);
    err(127, "%s", argv[2]);
}
