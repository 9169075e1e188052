#include "bench/launchers/checkpoint.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "bench/timing.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        errx(EXIT_FAILURE, "%s is not set: bench/launchers/run starts this program", name);
    return value;
}

static int connect_to_rig(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof(address.sun_path), "%s", variable("LAUNCH_CHECKPOINT"));
    int rig = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (rig < 0 || connect(rig, (struct sockaddr *)&address, sizeof(address)) != 0)
        err(EXIT_FAILURE, "%s", address.sun_path);
    return rig;
}

void checkpoint_pass(double start, const char *store)
{
    double end = seconds_now();
    int rig = connect_to_rig();
    dprintf(rig, "{\"pid\": %d, \"nspace\": \"%s\", \"store\": \"%s\", \"start\": %f, \"end\": %f}",
            getpid(), variable("PMIX_NAMESPACE"), store, start, end);
    char nothing;
    while (read(rig, &nothing, 1) < 0 && errno == EINTR)
        continue;
    close(rig);
}

void checkpoint_fail(const char *call, const char *reason)
{
    dprintf(connect_to_rig(), "%s: %s", call, reason);
    _exit(EXIT_FAILURE);
}
