#include "tools/check/log.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "common/text.h"
#include "common/trust.h"
#include "joblog/file.h"
#include "plugin/parameters.h"
#include "tools/settings.h"

#define LOG_FAILS "log-fails"

static const char *log_text(const char *name)
{
    return strcmp(name, "log") == 0 ? settings_find(LOG_PARAMETER).value : NULL;
}

static bool can_append(const char *path, uid_t pmix_owner, struct log_failure *failure)
{
    int fd = open_log_file(path, pmix_owner, false, failure);
    if (fd >= 0)
        return close(fd) == 0;
    if (failure->error != ENOENT)
        return false;
    if (access(dirname(strdupa(path)), W_OK) == 0)
        return true;
    fail_with_errno(failure);
    return false;
}

void check_log(struct check_result *result)
{
    struct settings settings = read_settings(log_text);
    struct log_failure failure;
    if (!*settings.log)
        return;
    if (*settings.log == '/') {
        if (can_append(settings.log, owner_of_libpmix(result->libpmix), &failure))
            return;
        findings_add(
            &result->notes, LOG_FAILS,
            text_format(
                "Your servers cannot write to the job log %s: %s. Their records go to syslog.",
                settings.log, failure.cause),
            "Set " LOG_PARAMETER " = syslog, which takes the records of all users.");
    }
    if (access(_PATH_LOG, W_OK) != 0)
        findings_add(&result->notes, LOG_FAILS,
                     text_format("Records for syslog are lost: " _PATH_LOG ": %m."),
                     "Start journald or a syslog daemon on this node.");
}
