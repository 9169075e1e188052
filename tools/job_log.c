#include "tools/job_log.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SPACE " \t\r\n"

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

static bool read_record(json_object *line, struct job_record *record)
{
    json_object *nspace = json_object_object_get(line, "nspace");
    uint64_t attached, fallen_back = 0;
    *record = (struct job_record){
        .nspace = json_object_get_string(nspace),
        .nspace_length = json_object_get_string_len(nspace),
        .fallbacks = json_object_object_get(line, "fallbacks"),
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
    return read_optional_count(line, "uid", &record->uid) &&
           read_optional_count(line, "segment_bytes", &record->segment_bytes) &&
           read_seconds(line, "registration_seconds", &record->registration_seconds) &&
           read_seconds(line, "fence_seconds", &record->fence_seconds);
}

/* Whatever precedes the first brace is a prefix, such as syslog's. Returns NULL unless the rest of
 * the line is one object. */
static json_object *parse_line(json_tokener *tokener, const char *line, size_t length)
{
    const char *start = memchr(line, '{', length);
    if (!start)
        return NULL;
    json_tokener_reset(tokener);
    return json_tokener_parse_ex(tokener, start, (int)(line + length - start));
}

/* getline would take any amount of memory. This keeps the start of a line, and gives its length. */
static bool read_line(FILE *in, char line[MAX_LINE + 1], size_t *length)
{
    int byte;
    for (*length = 0; (byte = getc_unlocked(in)) != EOF && byte != '\n'; ++*length)
        if (*length < MAX_LINE)
            line[*length] = (char)byte;
    line[MIN(*length, MAX_LINE)] = '\0';
    return byte != EOF || *length > 0;
}

bool job_log_read(FILE *in, job_record_fn receive, void *context, uint64_t *skipped)
{
    static char line[MAX_LINE + 1];
    json_tokener *tokener = json_tokener_new();
    if (!tokener)
        errx(EXIT_FAILURE, "out of memory");
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT); /* Nothing may follow the object. */
    for (size_t length; read_line(in, line, &length);) {
        if (strspn(line, SPACE) == length)
            continue;
        json_object *object = length <= MAX_LINE ? parse_line(tokener, line, length) : NULL;
        struct job_record record;
        if (object && read_record(object, &record))
            receive(&record, context);
        else
            ++*skipped;
        json_object_put(object);
    }
    json_tokener_free(tokener);
    return !ferror(in);
}
