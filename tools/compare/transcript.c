#include "tools/compare/transcript.h"

#include <string.h>
#include <sys/param.h>

#include "common/text.h"

static void keep_line(struct transcript *transcript)
{
    struct kept_line *kept = &transcript->kept[transcript->line_count++ % KEPT_LINES];
    kept->length = MIN(transcript->length, sizeof(kept->text));
    memcpy(kept->text, transcript->line, kept->length);
}

static void end_line(struct transcript *transcript, double seconds)
{
    struct rank_report report;
    if (rank_report_find(transcript->line, transcript->length, &report))
        tally_add(transcript->tally, &report, seconds);
    else if (transcript->length > 0)
        keep_line(transcript);
    transcript->length = 0;
}

/* A report ends its line, so the start of a long line can go. */
static void drop_first_half(struct transcript *transcript)
{
    transcript->length /= 2;
    memcpy(transcript->line, transcript->line + transcript->length, transcript->length);
}

void transcript_add(struct transcript *transcript, const char *bytes, size_t count, double seconds)
{
    for (size_t i = 0; i < count; i++) {
        if (transcript->length == sizeof(transcript->line))
            drop_first_half(transcript);
        if (bytes[i] == '\n')
            end_line(transcript, seconds);
        else
            transcript->line[transcript->length++] = bytes[i];
    }
}

void transcript_end(struct transcript *transcript, double seconds)
{
    end_line(transcript, seconds);
}

void transcript_print_last_lines(const struct transcript *transcript, FILE *out)
{
    size_t count = transcript->line_count;
    if (count > 0)
        fputs("The last lines of its output:\n", out);
    for (size_t i = count - MIN(count, KEPT_LINES); i < count; i++) {
        const struct kept_line *kept = &transcript->kept[i % KEPT_LINES];
        fputs("  ", out);
        text_print(out, kept->text, kept->length);
        fputc('\n', out);
    }
}
