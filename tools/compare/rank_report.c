#include "tools/compare/rank_report.h"

#include <stdlib.h>
#include <string.h>

#define MAX_KIB (UINT64_C(1) << 34)

/* A field without an entry is a text. */
static const uint64_t largest[REPORT_FIELDS] = {
    [FIELD_CALL] = INIT_CALLS - 1, [FIELD_RANK] = MAX_RANKS - 1,
    [FIELD_JOB_SIZE] = MAX_RANKS,  [FIELD_SERVED] = 1,
    [FIELD_OFFERED] = 1,           [FIELD_RANK_KIB] = MAX_KIB,
    [FIELD_SERVER_KIB] = MAX_KIB,
};

/* Returns what follows a space and a word, or NULL. */
static const char *read_word(const char *at, const char *end, char word[FIELD_SIZE])
{
    if (at == end || *at != ' ')
        return NULL;
    size_t length = 0;
    for (at++; at != end && *at > ' ' && *at <= '~' && length < FIELD_SIZE - 1; at++)
        word[length++] = *at;
    word[length] = '\0';
    return length > 0 ? at : NULL;
}

static bool read_numbers(struct rank_report *report)
{
    for (size_t i = 0; i < REPORT_FIELDS; i++) {
        if (largest[i] == 0)
            continue;
        char *rest;
        report->number[i] = strtoull(report->text[i], &rest, 10);
        if (*rest || report->number[i] > largest[i])
            return false;
    }
    return true;
}

static bool read_fields(const char *at, const char *end, struct rank_report *report)
{
    for (size_t i = 0; i < REPORT_FIELDS && at; i++)
        at = read_word(at, end, report->text[i]);
    char ending[FIELD_SIZE];
    return at && read_word(at, end, ending) &&
           strncmp(ending, REPORT_ENDING, strlen(REPORT_ENDING)) == 0 && read_numbers(report);
}

bool rank_report_find(const char *line, size_t length, struct rank_report *report)
{
    const char *at = line, *end = line + length;
    while ((at = memmem(at, end - at, REPORT_MARKER, strlen(REPORT_MARKER)))) {
        at += strlen(REPORT_MARKER);
        if (read_fields(at, end, report))
            return true;
    }
    return false;
}
