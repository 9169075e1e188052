#include "server_glue/job_log.h"

#include <inttypes.h>

#include "server_glue/connection.h"
#include "server_glue/log_writer.h"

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

static void write_record(FILE *line, const struct job *job)
{
    struct rank_counts counts = count_ranks(job);
    fputs("{\"nspace\":", line);
    write_text(line, job->nspace->nspace);
    fputs(",\"host\":", line);
    write_text(line, pmix_globals.hostname);
    fprintf(line, ",\"uid\":%u,\"ranks\":%u,\"local_ranks\":%zu,\"attached\":%u,\"fallbacks\":{",
            (unsigned)job->uid, job->nspace->nprocs, job->local_size, counts.attached);
    const char *separator = "";
    for (int cause = 0; cause < FALLBACK_CAUSES; cause++) {
        if (counts.fallbacks[cause] != 0) {
            fprintf(line, "%s\"%s\":%u", separator, fallback_causes[cause].name,
                    counts.fallbacks[cause]);
            separator = ",";
        }
    }
    fprintf(line, "},\"segment_bytes\":%" PRIu64 ",\"replicas\":%u", job->segment_bytes,
            job->replicas);
    fprintf(line, ",\"registration\":\"%s\"", job->is_registered_directly ? "direct" : "hash");
    write_seconds(line, "registration_seconds", job->registration_ns);
    write_seconds(line, "fence_seconds", job->fence_ns);
    fputs("}\n", line);
}

void log_job(const struct job *job)
{
    /* A job none of whose ranks has called PMIx_Init had nothing to gain. */
    if (*server_options.log == '\0' || job->rank_count == 0)
        return;
    char *text = NULL;
    size_t size;
    FILE *line = open_memstream(&text, &size);
    if (line == NULL)
        return;
    write_record(line, job);
    if (fclose(line) == 0 && text != NULL)
        append_to_log(server_options.log, text);
    free(text);
}

void publish_counts(struct job *job)
{
    struct rank_counts counts = count_ranks(job);
    job_put_number(job, TABLE_INDEX, INDEX_COUNTS, COUNT_OF_LOCAL_RANKS, job->local_size);
    job_put_number(job, TABLE_INDEX, INDEX_COUNTS, COUNT_OF_ATTACHED, counts.attached);
    for (int cause = 0; cause < FALLBACK_CAUSES; cause++)
        job_put_number(job, TABLE_INDEX, INDEX_COUNTS, fallback_causes[cause].name,
                       counts.fallbacks[cause]);
}
