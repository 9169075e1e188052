/* Preloaded: the process takes the real, effective and saved uid in UIDS. Its children do not. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor)) static void set_uids(void)
{
    uid_t real, effective, saved;
    if (sscanf(getenv("UIDS") ?: "", "%u %u %u", &real, &effective, &saved) != 3 ||
        setresuid(real, effective, saved) != 0)
        err(EXIT_FAILURE, "cannot take the uids in UIDS");
    unsetenv("LD_PRELOAD");
}
