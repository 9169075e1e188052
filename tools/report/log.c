#include "tools/report/log.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#include "adapter/message.h"
#include "common/text.h"
#include "tools/report/moment.h"

#define SPACE " \t\r\n"
#define OCTAL_NEWLINE "#012"

enum {
    MAX_LINE = 64 << 10
};

static bool as_count(json_object *value, uint64_t limit, uint64_t *count)
{
    *count = (uint64_t)json_object_get_int64(value);
    return json_object_is_type(value, json_type_int) && *count <= limit;
}

static bool read_ranks(json_object *line, const char *name, uint64_t *count)
{
    return as_count(json_object_object_get(line, name), UINT32_MAX, count);
}

/* The fields that do not decide whether ranks were served may be missing. */
static bool read_optional_count(json_object *line, const char *name, uint64_t *count)
{
    json_object *value = json_object_object_get(line, name);
    return !value || as_count(value, INT64_MAX, count);
}

static bool read_seconds(json_object *line, const char *name, double *seconds)
{
    json_object *value = json_object_object_get(line, name);
    *seconds = json_object_get_double(value);
    bool is_number =
        json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
    return !value || (is_number && isfinite(*seconds) && *seconds >= 0);
}

static bool count_fallbacks(json_object *fallbacks, uint64_t *total)
{
    if (!json_object_is_type(fallbacks, json_type_object))
        return fallbacks == NULL;
    json_object_iter cause;
    json_object_object_foreachC(fallbacks, cause) {
        uint64_t count;
        if (!as_count(cause.val, UINT32_MAX, &count))
            return false;
        *total += count;
    }
    return true;
}

static bool are_unserved_ranks(json_object *groups)
{
    if (!json_object_is_type(groups, json_type_array))
        return groups == NULL;
    for (size_t i = 0; i < json_object_array_length(groups); i++) {
        json_object *group = json_object_array_get_idx(groups, i);
        uint64_t count;
        if (!json_text_in(group, "cause") || !read_ranks(group, "ranks", &count))
            return false;
    }
    return true;
}

static bool read_time(json_object *line, const time_t **time)
{
    static time_t moment;
    const char *text = json_text_in(line, "time");
    *time = text ? &moment : NULL;
    return !text || parse_date(text, &moment);
}

static bool read_record(json_object *line, struct job_record *record)
{
    json_object *nspace = json_object_object_get(line, "nspace");
    uint64_t attached, fallen_back = 0;
    *record = (struct job_record){
        .has_uid = json_object_object_get(line, "uid") != NULL,
        .nspace = json_object_get_string(nspace),
        .nspace_length = json_object_get_string_len(nspace),
        .fallbacks = json_object_object_get(line, "fallbacks"),
        .pmix = json_text_in(line, "pmix"),
        .library = json_text_in(line, "library"),
        .declined = json_text_in(line, "declined"),
        .registration = json_text_in(line, "registration"),
        .registration_reason = json_text_in(line, "registration_reason"),
        .unserved = json_object_object_get(line, "unserved"),
    };
    if (!json_object_is_type(nspace, json_type_string) ||
        !read_ranks(line, "ranks", &record->ranks) ||
        !read_ranks(line, "local_ranks", &record->local_ranks) ||
        !read_ranks(line, "attached", &attached) ||
        !count_fallbacks(record->fallbacks, &fallen_back))
        return false;
    /* `attached` includes the ranks that fell back later. */
    record->served_ranks =
        MIN(attached, record->local_ranks - MIN(fallen_back, record->local_ranks));
    return read_time(line, &record->time) && are_unserved_ranks(record->unserved) &&
           read_optional_count(line, "uid", &record->uid) &&
           read_optional_count(line, "segment_bytes", &record->segment_bytes) &&
           read_seconds(line, "registration_seconds", &record->registration_seconds) &&
           read_seconds(line, "fence_seconds", &record->fence_seconds);
}

/* What precedes the object is a prefix, such as syslog's, which may have braces of its own. Returns
 * NULL unless the rest of the text is one object. */
static json_object *parse_object(json_tokener *tokener, const char *text, size_t length)
{
    const char *start = memmem(text, length, MESSAGE_PREFIX "{\"", strlen(MESSAGE_PREFIX "{\""));
    start = start ? start + strlen(MESSAGE_PREFIX) : memchr(text, '{', length);
    if (!start)
        return NULL;
    /* A syslog daemon may have written the line's end in octal. */
    length -= start - text;
    if (length > strlen(OCTAL_NEWLINE) &&
        strcmp(start + length - strlen(OCTAL_NEWLINE), OCTAL_NEWLINE) == 0)
        length -= strlen(OCTAL_NEWLINE);
    json_tokener_reset(tokener);
    return json_tokener_parse_ex(tokener, start, (int)length);
}

/* With --output=json, journalctl wraps the line in an object of its own. */
static json_object *parse_line(json_tokener *tokener, const char *line, size_t length)
{
    json_object *outer = parse_object(tokener, line, length);
    const char *message = json_text_in(outer, "MESSAGE");
    if (!message)
        return outer;
    json_object *inner = parse_object(tokener, message, strlen(message));
    json_object_put(outer);
    return inner;
}

/* gzgets would stop at a NUL. This keeps the start of a line, and gives its length. */
static bool read_line(gzFile in, char line[MAX_LINE + 1], size_t *length)
{
    int byte;
    for (*length = 0; (byte = gzgetc(in)) != EOF && byte != '\n'; ++*length)
        if (*length < MAX_LINE)
            line[*length] = (char)byte;
    line[MIN(*length, MAX_LINE)] = '\0';
    return byte != EOF || *length > 0;
}

const char *job_log_read(int fd, job_record_fn receive, void *context, uint64_t *skipped)
{
    static char line[MAX_LINE + 1];
    json_tokener *tokener = json_tokener_new();
    gzFile in = gzdopen(fd, "r");
    if (!tokener || !in)
        errx(EXIT_FAILURE, "out of memory");
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT); /* Nothing may follow the object. */
    bool has_record = false, has_nul = false;
    for (size_t length; read_line(in, line, &length);) {
        if (strspn(line, SPACE) == length)
            continue;
        json_object *object = length <= MAX_LINE ? parse_line(tokener, line, length) : NULL;
        struct job_record record;
        bool is_record = object && read_record(object, &record);
        has_record |= is_record;
        has_nul |= strlen(line) < MIN(length, MAX_LINE);
        if (is_record)
            receive(&record, context);
        else
            ++*skipped;
        json_object_put(object);
    }
    int status;
    const char *message = gzerror(in, &status), *cause = strstr(message, ": "); /* after its name */
    const char *failure =
        status != Z_OK ? text_format("%s", cause ? cause + strlen(": ") : message) : NULL;
    json_tokener_free(tokener);
    gzclose(in);
    return failure ?: has_nul && !has_record ? "it is neither UTF-8 text nor gzip" : NULL;
}
