#include "tests/differential/qualifiers.h"

#include <string.h>

#include "tests/differential/turns.h"
#include "tests/host/job.h"
#include "tests/host/must.h"

#define FLAG(flag_value)                                                                           \
    {                                                                                              \
        PMIX_BOOL, .data.flag = (flag_value)                                                       \
    }
#define NUMBER(number)                                                                             \
    {                                                                                              \
        PMIX_UINT32, .data.uint32 = (number)                                                       \
    }
#define TEXT(text)                                                                                 \
    {                                                                                              \
        PMIX_STRING, .data.string = (text)                                                         \
    }
#define SCOPE(which)                                                                               \
    {                                                                                              \
        PMIX_SCOPE, .data.scope = (which)                                                          \
    }

static const struct word {
    const char *text;
    const char *key;
    pmix_value_t value;
    pmix_info_directives_t flags;
} vocabulary[] = {
    {"optional", PMIX_OPTIONAL, FLAG(true), 0},
    {"optional=false", PMIX_OPTIONAL, FLAG(false), 0},
    {"optional=bare", PMIX_OPTIONAL, {.type = PMIX_UNDEF}, 0},
    {"optional=required", PMIX_OPTIONAL, FLAG(true), PMIX_INFO_REQD},
    {"immediate", PMIX_IMMEDIATE, FLAG(true), 0},
    {"timeout", PMIX_TIMEOUT, {PMIX_INT, .data.integer = 300}, 0},
    {"refresh", PMIX_GET_REFRESH_CACHE, FLAG(true), 0},
    {"static", PMIX_GET_STATIC_VALUES, FLAG(true), 0},
    {"pointer", PMIX_GET_POINTER_VALUES, FLAG(true), 0},
    {"unknown", "no such directive", NUMBER(1), 0},
    {"job", PMIX_JOB_INFO, FLAG(true), 0},
    {"node", PMIX_NODE_INFO, FLAG(true), 0},
    {"node=false", PMIX_NODE_INFO, FLAG(false), 0},
    {"app", PMIX_APP_INFO, FLAG(true), 0},
    {"session", PMIX_SESSION_INFO, FLAG(true), 0},
    {"hostname=node0", PMIX_HOSTNAME, TEXT("node0"), 0},
    {"hostname=node1", PMIX_HOSTNAME, TEXT("node1"), 0},
    {"hostname=node2", PMIX_HOSTNAME, TEXT("node2"), 0},
    {"hostname=node3", PMIX_HOSTNAME, TEXT("node3"), 0},
    {"hostname=node9", PMIX_HOSTNAME, TEXT("node9"), 0},
    {"hostname=alias1", PMIX_HOSTNAME, TEXT("alias1"), 0},
    {"hostname=other2", PMIX_HOSTNAME, TEXT("other2"), 0},
    {"hostname=node1.rack1", PMIX_HOSTNAME, TEXT("node1.rack1"), 0},
    {"hostname=host1", PMIX_HOSTNAME, TEXT("host1"), 0},
    {"hostname=nowhere", PMIX_HOSTNAME, TEXT("nowhere"), 0},
    {"nodeid=0", PMIX_NODEID, NUMBER(0), 0},
    {"nodeid=1", PMIX_NODEID, NUMBER(1), 0},
    {"nodeid=3", PMIX_NODEID, NUMBER(3), 0},
    {"nodeid=9", PMIX_NODEID, NUMBER(9), 0},
    {"nodeid=99", PMIX_NODEID, NUMBER(99), 0},
    {"appnum=0", PMIX_APPNUM, NUMBER(0), 0},
    {"appnum=1", PMIX_APPNUM, NUMBER(1), 0},
    {"appnum=99", PMIX_APPNUM, NUMBER(99), 0},
    {"sessionid=ours", PMIX_SESSION_ID, NUMBER(JOB_SESSION_ID), 0},
    {"sessionid=99", PMIX_SESSION_ID, NUMBER(99), 0},
    {"scope=local", PMIX_DATA_SCOPE, SCOPE(PMIX_LOCAL), 0},
    {"scope=remote", PMIX_DATA_SCOPE, SCOPE(PMIX_REMOTE), 0},
    {"scope=global", PMIX_DATA_SCOPE, SCOPE(PMIX_GLOBAL), 0},
    {"scope=internal", PMIX_DATA_SCOPE, SCOPE(PMIX_INTERNAL), 0},
    {"colour=1", "colour", NUMBER(1), PMIX_INFO_QUALIFIER},
    {"colour=2", "colour", NUMBER(2), PMIX_INFO_QUALIFIER},
    {"shape=1", "shape", NUMBER(1), PMIX_INFO_QUALIFIER},
    {"shape=2", "shape", NUMBER(2), PMIX_INFO_QUALIFIER},
    {"size=big", "size", TEXT("big"), PMIX_INFO_QUALIFIER},
};

static void add_info(struct qualifiers *qualifiers, const char *text)
{
    const struct word *word = vocabulary;
    while (strcmp(word->text, text) != 0)
        if (++word == vocabulary + COUNT(vocabulary))
            errx(1, "no qualifier is called %s", text);
    pmix_info_t *info = &qualifiers->info[qualifiers->count++];
    *info = (pmix_info_t){.flags = word->flags, .value = word->value};
    PMIX_LOAD_KEY(info->key, word->key);

    bool is_false = word->value.type == PMIX_BOOL && !word->value.data.flag;
    qualifiers->never_waits |=
        !is_false && (PMIX_CHECK_KEY(info, PMIX_OPTIONAL) || PMIX_CHECK_KEY(info, PMIX_IMMEDIATE));
    qualifiers->names_realm |= PMIX_CHECK_KEY(info, PMIX_NODE_INFO) ||
                               PMIX_CHECK_KEY(info, PMIX_APP_INFO) ||
                               PMIX_CHECK_KEY(info, PMIX_SESSION_INFO);
    qualifiers->has_storage |= PMIX_CHECK_KEY(info, PMIX_GET_STATIC_VALUES);
    qualifiers->borrows |= PMIX_CHECK_KEY(info, PMIX_GET_POINTER_VALUES);
    qualifiers->refreshes |= PMIX_CHECK_KEY(info, PMIX_GET_REFRESH_CACHE);
}

struct qualifiers qualifiers_parse(const char *words)
{
    struct qualifiers qualifiers = {0};
    char *rest = strdupa(words);
    for (char *word; (word = strtok_r(rest, " ", &rest));) {
        if (strcmp(word, "nb") == 0)
            qualifiers.nonblocking = true;
        else if (strcmp(word, "host") == 0)
            qualifiers.by_host = true;
        else if (strcmp(word, "plain") != 0)
            add_info(&qualifiers, word);
    }
    return qualifiers;
}
