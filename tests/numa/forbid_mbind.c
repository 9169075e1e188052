/* forbid-mbind COMMAND...: runs it as a container's default seccomp profile would. */
#include <err.h>
#include <errno.h>
#include <seccomp.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: forbid-mbind COMMAND...");

    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (!filter || seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(mbind), 0) != 0 ||
        seccomp_load(filter) != 0)
        errx(1, "cannot install the seccomp filter");
    execvp(argv[1], argv + 1);
    err(127, "%s", argv[1]);
}
