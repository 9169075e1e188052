#include "joblog/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "adapter/release.h"

/* Any byte outside printable ASCII is written as the code point of its value. So the line is valid
 * JSON whatever the name holds, and no two names look alike. */
static void write_text(FILE *line, const char *text)
{
    fputc('"', line);
    for (const unsigned char *byte = (const unsigned char *)text; *byte != '\0'; byte++)
        fprintf(line,
                *byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\' ? "\\u%04x" : "%c",
                *byte);
    fputc('"', line);
}

/* With integers only, since the host's locale may have a decimal comma. */
static void write_seconds(FILE *line, const char *name, uint64_t nanoseconds)
{
    uint64_t microseconds = nanoseconds / 1000;
    fprintf(line, ",\"%s\":%" PRIu64 ".%06" PRIu64, name, microseconds / 1000000,
            microseconds % 1000000);
}

/* This and the next leave out what is not known. */
static void write_member(FILE *line, const char *name, const char *text)
{
    if (text == NULL)
        return;
    fprintf(line, ",\"%s\":", name);
    write_text(line, text);
}

static void write_release(FILE *line, int release)
{
    if (release != 0)
        fprintf(line, ",\"pmix\":\"" RELEASE_FORMAT "\"", RELEASE_PARTS(release));
}

static void write_time(FILE *line)
{
    char text[sizeof("2000-01-01T00:00:00Z")];
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    if (gmtime_r(&now.tv_sec, &parts) != NULL &&
        strftime(text, sizeof(text), "%FT%TZ", &parts) != 0)
        write_member(line, "time", text);
}

static void write_fallbacks(FILE *line, const uint32_t *fallbacks)
{
    const char *separator = "";
    fputs(",\"fallbacks\":{", line);
    for (int cause = 0; cause < FALLBACK_CAUSES; cause++) {
        if (fallbacks[cause] != 0) {
            fprintf(line, "%s\"%s\":%u", separator, fallback_causes[cause].name, fallbacks[cause]);
            separator = ",";
        }
    }
    fputc('}', line);
}

static void write_unserved(FILE *line, const struct unserved_ranks *groups)
{
    const char *separator = "";
    fputs(",\"unserved\":[", line);
    for (size_t i = 0; groups != NULL && i < MAX_UNSERVED_GROUPS; i++) {
        if (groups[i].count == 0)
            continue;
        fprintf(line, "%s{\"ranks\":%u", separator, groups[i].count);
        write_member(line, "cause", fallback_causes[groups[i].cause].name);
        write_release(line, groups[i].release);
        write_member(line, "library", groups[i].library);
        write_member(line, "reason", groups[i].reason);
        fputc('}', line);
        separator = ",";
    }
    fputc(']', line);
}

static void write_record(FILE *line, const struct record *record)
{
    fputs("{\"nspace\":", line);
    write_text(line, record->nspace);
    write_member(line, "host", record->host);
    write_time(line);
    write_member(line, "version", SHMSTORE_VERSION);
    write_release(line, record->release);
    write_member(line, "library", record->library);
    if (record->uid != UNKNOWN_UID)
        fprintf(line, ",\"uid\":%u", (unsigned)record->uid);
    fprintf(line, ",\"ranks\":%u,\"local_ranks\":%u,\"attached\":%u", record->ranks,
            record->local_ranks, record->attached);
    write_fallbacks(line, record->fallbacks);
    write_member(line, "declined", record->declined);
    write_member(line, "detail", record->detail);
    write_unserved(line, record->unserved);
    fprintf(line, ",\"segment_bytes\":%" PRIu64 ",\"replicas\":%u", record->segment_bytes,
            record->replicas);
    write_member(line, "registration", record->registration);
    write_member(line, "registration_reason", record->registration_reason);
    write_seconds(line, "registration_seconds", record->registration_ns);
    write_seconds(line, "fence_seconds", record->fence_ns);
    fputs("}\n", line);
}

void log_record(const struct job_log *log, const struct record *record)
{
    char *text = NULL;
    size_t size;
    FILE *line = open_memstream(&text, &size);
    if (line == NULL)
        return;
    write_record(line, record);
    if (fclose(line) == 0 && text != NULL)
        append_to_log(log, text);
    free(text);
}
