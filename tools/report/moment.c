#include "tools/report/moment.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define SPACE " \t"

static const struct unit {
    const char *name;
    time_t seconds;
} units[] = {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}};

enum {
    UNIT_COUNT = sizeof(units) / sizeof(*units),
    MAX_SPAN_DIGITS = 9,
};

static const char *skip_space(const char *text)
{
    return text + strspn(text, SPACE);
}

/* Whether nothing but that word, which may be empty, is left. */
static bool is_rest(const char *text, const char *word)
{
    text = skip_space(text);
    return strncasecmp(text, word, strlen(word)) == 0 && !*skip_space(text + strlen(word));
}

static const char *parse_time_of_day(const char *text, struct tm *parts)
{
    const char *rest = strptime(text + (toupper((unsigned char)*text) == 'T'), " %H:%M", parts);
    if (!rest || *rest != ':')
        return rest ?: text;
    rest = strptime(rest, ":%S", parts);
    return rest && *rest == '.' ? rest + 1 + strspn(rest + 1, "0123456789") : rest;
}

bool parse_date(const char *text, time_t *moment)
{
    struct tm parts = {.tm_isdst = -1};
    const char *rest = strptime(text, " %Y-%m-%d", &parts);
    struct tm day = parts;
    timegm(&day); /* It turns 30 February into March. */
    if (!rest || day.tm_mday != parts.tm_mday || parts.tm_year < 70)
        return false;
    rest = parse_time_of_day(rest, &parts);
    if (rest && is_rest(rest, "")) {
        *moment = mktime(&parts);
        return true;
    }
    if (rest && !is_rest(rest, "Z") && !is_rest(rest, "UTC")) {
        rest = strptime(rest, " %z", &parts);
        rest = rest && is_rest(rest, "") ? rest : NULL;
    }
    long offset = parts.tm_gmtoff;
    *moment = timegm(&parts) - offset;
    return rest != NULL;
}

static time_t start_of_day(time_t now, int days_back)
{
    struct tm today;
    localtime_r(&now, &today);
    return mktime(&(struct tm){.tm_year = today.tm_year,
                               .tm_mon = today.tm_mon,
                               .tm_mday = today.tm_mday - days_back,
                               .tm_isdst = -1});
}

static bool parse_span(const char *text, time_t *seconds)
{
    text = skip_space(text);
    text += *text == '-';
    size_t digits = strspn(text, "0123456789"), letters = 0;
    const char *word = skip_space(text + digits);
    while (isalpha((unsigned char)word[letters]))
        letters++;
    if (digits == 0 || digits > MAX_SPAN_DIGITS || letters == 0 ||
        !(is_rest(word + letters, "") || is_rest(word + letters, "ago")))
        return false;
    for (const struct unit *unit = units; unit < units + UNIT_COUNT; unit++) {
        if (strncasecmp(word, unit->name, letters) == 0) {
            *seconds = strtol(text, NULL, 10) * unit->seconds;
            return true;
        }
    }
    return false;
}

bool parse_moment(const char *text, time_t now, time_t *moment)
{
    time_t span = 0;
    if (is_rest(text, "today") || is_rest(text, "yesterday"))
        *moment = start_of_day(now, is_rest(text, "yesterday"));
    else if (is_rest(text, "now") || parse_span(text, &span))
        *moment = now - span;
    else
        return parse_date(text, moment);
    return true;
}

char *moment_text(time_t moment)
{
    char text[64] = "";
    struct tm parts;
    if (gmtime_r(&moment, &parts))
        strftime(text, sizeof(text), "%FT%TZ", &parts);
    return text_format("%s", text);
}

char *span_text(time_t seconds)
{
    const struct unit *unit = units;
    while (unit + 1 < units + UNIT_COUNT && seconds >= 2 * unit[1].seconds)
        unit++;
    return text_format("%lld %.*s", (long long)(seconds / unit->seconds),
                       (int)strlen(unit->name) - (seconds == 1), unit->name);
}
