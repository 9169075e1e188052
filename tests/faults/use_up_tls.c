/* Preloaded: opens the libraries in the folder TLS_BLOCKS, which are numbered from 0, until the
 * loader has no static thread-local storage left. It ends the process if that never happens. */
#include <dlfcn.h>
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((constructor)) static void use_up_tls(void)
{
    char path[PATH_MAX];
    unsigned number = 0;
    do
        snprintf(path, sizeof(path), "%s/%u", getenv("TLS_BLOCKS") ?: ".", number++);
    while (dlopen(path, RTLD_NOW) != NULL);
    const char *cause = dlerror() ?: "";
    if (strstr(cause, "static TLS") == NULL)
        errx(1, "static TLS is not used up: %s", cause);
}
