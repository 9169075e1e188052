/* Points in time, as the job log has them and as people type them. */
#ifndef TOOLS_REPORT_MOMENT_H
#define TOOLS_REPORT_MOMENT_H

#include <stdbool.h>
#include <time.h>

#define MOMENT_EXAMPLES "2027-01-02, '2027-01-02 13:30', today, yesterday or 7d"

/* A date, with or without a time of day. Without Z, UTC or an offset, it is local time. */
bool parse_date(const char *text, time_t *moment);

/* Also takes now, today, yesterday, and a span before now, such as 12h or '2 weeks ago'. */
bool parse_moment(const char *text, time_t now, time_t *moment);

/* In UTC, as the log has it. Allocated. */
char *moment_text(time_t moment);

/* Such as "3 days". Allocated. */
char *span_text(time_t seconds);

#endif
