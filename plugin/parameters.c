#include "plugin/parameters.h"

#include <string.h>
#include <strings.h>

#include "adapter/message.h"
#include "common/size_text.h"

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

bool parse_switch(const char *text, bool *on)
{
    static const char *const words[] = {"0",  "1",   "off",      "on",      "false", "true",
                                        "no", "yes", "disabled", "enabled", NULL};
    int place = find_word(text, words);
    if (place >= 0)
        *on = place % 2;
    return place >= 0;
}

static bool parse_enable(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->enable);
}

static bool parse_quiet(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->quiet);
}

static bool parse_verbose(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->verbose);
}

static bool parse_trace(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->trace);
}

/* A daemon's working directory is no place that the user has in mind, so a path must be absolute.
 */
static bool parse_log(const char *text, struct settings *settings)
{
    bool on;
    text += strspn(text, SPACE);
    size_t length = strlen(text);
    while (length > 0 && strchr(SPACE, text[length - 1]) != NULL)
        length--;
    if (parse_switch(text, &on) && !on)
        length = 0;
    else if (length >= sizeof(settings->log) || (*text != '/' && !is_word(text, "syslog")))
        return false;
    memcpy(settings->log, text, length);
    settings->log[length] = '\0';
    return true;
}

static bool parse_direct_get(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->direct_get);
}

static bool parse_topology(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->topology);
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
    if (!is_word(text, "auto"))
        return parse_size(text, &settings->replica_budget);
    settings->replica_budget = DS_BUDGET_AUTO;
    return true;
}

static bool parse_max_size(const char *text, struct settings *settings)
{
    return parse_size(text, &settings->max_size);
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
    {"enable", "0", "1 or 0",
     "Have a server use shmstore although the parameter gds does not name it (1 or 0)", true,
     parse_enable},
    {"quiet", "0", "1 or 0", "Print nothing, even when ranks fall back to hash (1 or 0)", true,
     parse_quiet},
    {"verbose", "0", "1 or 0",
     "Have each rank say why it falls back, and how many of its gets were direct (1 or 0)", false,
     parse_verbose},
    {"trace", "0", "1 or 0",
     "Have each rank list the gets that were not direct, by key and reason (1 or 0)", false,
     parse_trace},
    {"log", "off", "an absolute path, syslog or off",
     "Where a server leaves one line of JSON for each job: an absolute path, syslog or off", true,
     parse_log},
    {"direct_get", "1", "1 or 0",
     "Answer PMIx_Get on the caller's thread, with no system call (1 or 0)", false,
     parse_direct_get},
    {"topology", "1", "1 or 0",
     "Give ranks the server's hardware topology where they would discover the same (1 or 0)", true,
     parse_topology},
    {"numa", "auto", "auto, replicate, interleave or none",
     "Where a segment's pages go: replicate (a replica on each NUMA node that has readers), "
     "interleave, none, or auto (replicate within replica_budget, interleave beyond it)",
     true, parse_numa},
    {"replica_budget", "auto", "auto, or a size such as 512M or 1G",
     "With numa=auto, the most that all replicas of one segment may take together; with auto, "
     "further replicas add at most 64M, and only where the memory cgroup has room",
     true, parse_replica_budget},
    {"max_size", "16G", "a size such as 512M or 1G",
     "The most that one replica of a segment may take (32G at most); past it the job goes on with "
     "hash",
     true, parse_max_size},
    {"io_uring", "auto", "auto, on or off",
     "Allocate a growing segment's pages in the background with io_uring: on, off, or auto (past "
     "16M)",
     true, parse_io_uring},
};

struct settings read_settings(parameter_text_fn text_of)
{
    struct settings settings;
    for (const struct parameter *each = parameters; each < parameters + PARAMETER_COUNT; each++) {
        const char *text = text_of(each->name);
        if (text == NULL || !each->parse(text, &settings))
            each->parse(each->default_text, &settings);
    }
    return settings;
}

void report_bad_setting(const char *name, parameter_text_fn text_of)
{
    const char *text = text_of(name);
    struct settings unused;
    for (const struct parameter *each = parameters; each < parameters + PARAMETER_COUNT; each++)
        if (strcmp(each->name, name) == 0 && text != NULL && *text != '\0' &&
            !each->parse(text, &unused))
            say("PMIX_MCA_gds_shmstore_%s is '%.64s', but must be %s; using %s", name, text,
                each->expected, each->default_text);
}
