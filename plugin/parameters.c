#include "plugin/parameters.h"

#include <string.h>
#include <strings.h>

#include "dstore/size_text.h"

#define SPACE " \t\r\n"

static bool is_word(const char *text, const char *word)
{
    text += strspn(text, SPACE);
    size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 &&
           text[length + strspn(text + length, SPACE)] == '\0';
}

/* Gives the word's place in a list that ends with NULL, or -1. */
static int find_word(const char *text, const char *const *words)
{
    for (int i = 0; words[i] != NULL; i++)
        if (is_word(text, words[i]))
            return i;
    return -1;
}

static bool parse_switch(const char *text, bool *on)
{
    static const char *const words[] = {"0",  "1",   "off",      "on",      "false", "true",
                                        "no", "yes", "disabled", "enabled", NULL};
    int place = find_word(text, words);
    if (place >= 0)
        *on = place % 2;
    return place >= 0;
}

static bool parse_direct_get(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->direct_get);
}

static bool parse_numa(const char *text, struct settings *settings)
{
    static const char *const words[] = {[DS_NUMA_AUTO] = "auto",
                                        [DS_NUMA_REPLICATE] = "replicate",
                                        [DS_NUMA_INTERLEAVE] = "interleave",
                                        [DS_NUMA_NONE] = "none",
                                        NULL};
    int place = find_word(text, words);
    if (place >= 0)
        settings->numa = place;
    return place >= 0;
}

static bool parse_replica_budget(const char *text, struct settings *settings)
{
    return ds_parse_size(text, &settings->replica_budget);
}

static bool parse_max_size(const char *text, struct settings *settings)
{
    return ds_parse_size(text, &settings->max_size);
}

static bool parse_io_uring(const char *text, struct settings *settings)
{
    bool on;
    if (is_word(text, "auto"))
        settings->io_uring = RING_AUTO;
    else if (parse_switch(text, &on))
        settings->io_uring = on ? RING_ON : RING_OFF;
    else
        return false;
    return true;
}

const struct parameter parameters[PARAMETER_COUNT] = {
    {"direct_get", "1", "1 or 0",
     "Answer PMIx_Get on the caller's thread, with no system call (1 or 0)", false,
     parse_direct_get},
    {"numa", "auto", "auto, replicate, interleave or none",
     "Where a segment's pages go: replicate (a copy on each NUMA node that has readers), "
     "interleave, none, or auto (replicate within replica_budget, interleave beyond it)",
     true, parse_numa},
    {"replica_budget", "1G", "a size such as 512M or 1G",
     "With numa=auto, the most that all copies of one segment may take together", true,
     parse_replica_budget},
    {"max_size", "16G", "a size such as 512M or 1G",
     "The most that one copy of a segment may take (32G at most); past it the job goes on with "
     "hash",
     true, parse_max_size},
    {"io_uring", "auto", "auto, on or off",
     "Allocate a growing segment's pages in the background with io_uring: on, off, or auto (past "
     "16M)",
     true, parse_io_uring},
};
