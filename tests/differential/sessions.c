/* Later jobs join the session of the first, and change its keys or add to them. */
#include "tests/differential/actions.h"
#include "tests/differential/host_requests.h"
#include "tests/differential/keys.h"
#include "tests/differential/turns.h"
#include "tests/host/job.h"
#include "tests/host/requests.h"

#define SESSION_ID info_of(PMIX_SESSION_ID, number_value(JOB_SESSION_ID))

static char later_nspace[32];

static pmix_info_t about_later_job(void)
{
    return info_of(LAUNCH_OTHER_JOB, (pmix_value_t){PMIX_STRING, .data.string = later_nspace});
}

static pmix_info_t about_new_job(void)
{
    snprintf(later_nspace, sizeof later_nspace, "later.%u", scenario.step);
    return about_later_job();
}

/* Each job brings one key that the first has not registered, and changes one or two that it has. */
static size_t fill_session_keys(pmix_info_t parts[], const char *member, size_t length)
{
    size_t count = 0;
    parts[count++] = SESSION_ID;
    parts[count++] = member_value(member, PMIX_UNIV_SIZE, number_value(100 + scenario.step));
    parts[count++] = member_value(member, PMIX_RM_VERSION, value_make_text(length));
    if (one_in(2) || length == LARGE_SIZE)
        parts[count++] = member_value(member, PMIX_RM_NAME, value_make_text(length));
    return count;
}

void join_with_lone_keys(unsigned length)
{
    share_random_sequence();
    pmix_info_t directives[6] = {about_new_job(), info_of(PMIX_JOB_SIZE, number_value(1))};
    tell_host(directives, 2 + fill_session_keys(directives + 2, "session keys", length));
}

void join_with_array(unsigned length)
{
    pmix_info_t parts[6];
    share_random_sequence();
    size_t count = fill_session_keys(parts, "session", length);
    parts[count++] = member_value("session", "host.session", value_make_text(length));
    parts[count++] = member_value("session", KEY_OF_LATER_JOB, value_make_text(length));
    pmix_info_t directives[] = {about_new_job(), info_of(PMIX_JOB_SIZE, number_value(1)),
                                info_of(PMIX_SESSION_INFO_ARRAY, INFO_ARRAY(parts, count))};
    tell_host(directives, COUNT(directives));
}

void join_another_session(UNUSED unsigned argument)
{
    pmix_info_t directives[] = {about_new_job(), info_of(PMIX_JOB_SIZE, number_value(1)),
                                info_of(PMIX_SESSION_ID, number_value(JOB_SESSION_ID + 1)),
                                info_of(PMIX_UNIV_SIZE, number_value(1))};
    tell_host(directives, COUNT(directives));
}

void end_later_job(UNUSED unsigned argument)
{
    tell_host((pmix_info_t[]){about_later_job()}, 1);
}
