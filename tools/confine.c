#include "tools/confine.h"

#include <dirent.h>
#include <err.h>
#include <grp.h>
#include <pmix_tool.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "tools/libpmix.h"

enum {
    PROCESSOR_SECONDS = 60, /* not the clock's: a pager may take its time */
};

static const rlim_t heap_limit = (rlim_t)2000 << 20;

static bool start_libpmix(void)
{
    /* Inside a job, libpmix would take us for its rank. */
    unsetenv("PMIX_NAMESPACE");
    unsetenv("PMIX_RANK");
    unsetenv("PMIX_GDS_MODULE");
    setenv("PMIX_MCA_gds", "hash", true);
    pmix_info_t alone = {PMIX_TOOL_DO_NOT_CONNECT, .value = {PMIX_BOOL, .data.flag = true}};
    return PMIx_tool_init(&(pmix_proc_t){0}, &alone, 1) == PMIX_SUCCESS;
}

bool become_user(uid_t user)
{
    if (setgroups(0, NULL) != 0 || setresgid(NOBODY, NOBODY, NOBODY) != 0 ||
        setresuid(user, user, user) != 0)
        return false;
    setsid();
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the change of user has cleared it */
    return true;
}

/* glibc has closefrom only from 2.34 on. */
static void close_inherited_descriptors(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        err(EXIT_FAILURE, "/proc/self/fd");
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != dirfd(descriptors))
            close(fd);
    }
    closedir(descriptors);
}

const char *confine_for_decoding(uid_t server_user)
{
    if (libpmix_mismatch())
        errx(EXIT_FAILURE,
             "this is not the libpmix that shmstore was built for: run shmstore check");
    close_inherited_descriptors();
    if (!freopen("/dev/null", "r", stdin))
        err(EXIT_FAILURE, "/dev/null");
    /* First, or libpmix would load plugins from that user's home. */
    if (!start_libpmix())
        errx(EXIT_FAILURE, "libpmix does not start: run shmstore check");

    /* These fail only where a lower limit holds already. */
    setrlimit(RLIMIT_CPU, &(struct rlimit){PROCESSOR_SECONDS, PROCESSOR_SECONDS + 1});
    setrlimit(RLIMIT_DATA, &(struct rlimit){heap_limit, heap_limit});
    if (server_user == 0 || server_user == geteuid())
        return NULL;
    return geteuid() == 0 && become_user(server_user) ? NULL : "the server is another user's";
}
