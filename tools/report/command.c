/* `shmstore report` sums up the servers' logs. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/report/moment.h"
#include "tools/report/output.h"

static bool add_log(const char *path, struct job_summary *summary)
{
    bool is_stdin = strcmp(path, "-") == 0;
    int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    const char *failure = fd < 0
                              ? strerror(errno)
                              : job_log_read(fd, job_summary_add, summary, &summary->skipped_lines);
    if (failure)
        warnx("cannot read %s: %s", is_stdin ? "standard input" : path, failure);
    return !failure;
}

/* Returns `moment`, or NULL for no text. */
static const time_t *read_moment(const char *option, const char *text, time_t *moment)
{
    if (text && !parse_moment(text, time(NULL), moment))
        refuse_usage("--%s takes a time such as " MOMENT_EXAMPLES ", and not '%s'", option, text);
    return text ? moment : NULL;
}

int command_report(const struct invocation *invocation)
{
    static struct job_summary summary;
    static time_t since, until;
    summary.since = read_moment("since", invocation->since, &since);
    summary.until = read_moment("until", invocation->until, &until);
    if (summary.since && summary.until && since > until)
        refuse_usage("--since is later than --until");

    bool ok = invocation->count > 0 || add_log("-", &summary);
    for (int i = 0; i < invocation->count; i++)
        ok &= add_log(invocation->operands[i], &summary);
    /* One of syslog's files may well have none. */
    if (summary.read_records == 0 && summary.skipped_lines > 0) {
        warnx("no line is a job's record: is gds_shmstore_log set?");
        ok = false;
    }

    job_summary_sort(&summary);
    if (invocation->json)
        print_summary_json(&summary);
    else
        print_summary(&summary);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
