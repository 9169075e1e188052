#include "tools/report/advice.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "adapter/fallback.h"
#include "adapter/release.h"
#include "common/text.h"
#include "common/trust.h"
#include "tools/enablements.h"

#define PLAIN_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./+@:,="

const char *cure_for(const char *cause)
{
    for (size_t i = 0; i < FALLBACK_CAUSES; i++)
        if (strcmp(fallback_causes[i].name, cause) == 0)
            return fallback_causes[i].cure;
    return NULL;
}

static struct advice remark(const char *text)
{
    return (struct advice){NULL, text ? text_format("%s", text) : NULL};
}

/* Any user can write to syslog, so a path is one word to a shell whatever it holds. Returns NULL
 * for one that could not be shown as it is. */
static char *shell_word(const char *path)
{
    char *escaped = text_escape(path, strlen(path));
    bool is_shown = *path == '/' && strcmp(escaped, path) == 0 && !strchr(path, '\'');
    free(escaped);
    if (!is_shown)
        return NULL;
    return text_format(path[strspn(path, PLAIN_LETTERS)] ? "'%s'" : "%s", path);
}

/* A library's own name changes with each release, but that of the folder stays. */
static char *place_of(const char *library)
{
    const char *name = strrchr(library, '/');
    bool is_usual =
        name && name > library && strncmp(name, "/libpmix.so.2", strlen("/libpmix.so.2")) == 0;
    return text_format("%.*s", is_usual ? (int)(name - library) : (int)strlen(library), library);
}

/* enable runs the library's code, which root must not do for a user's. */
static struct advice enable(const char *library)
{
    char *place = place_of(library), *word = shell_word(place);
    struct distrust distrust;
    struct stat file;
    struct advice advice = {0};
    if (!word) {
        advice.remark = text_format("have its owner run 'shmstore enable --pmix' for it");
    } else if (stat(library, &file) == 0 && file.st_uid != 0) {
        const struct passwd *owner = getpwuid(file.st_uid);
        advice.command =
            owner ? text_format("sudo -u %s shmstore enable --pmix %s", owner->pw_name, word)
                  : text_format("sudo -u '#%u' shmstore enable --pmix %s", file.st_uid, word);
    } else {
        advice.command = text_format("shmstore enable --pmix %s", word);
        enum verdict verdict = judge_path(library, 0, &distrust);
        if (verdict != PATH_TRUSTED)
            advice.remark = text_format(
                "%s", verdict == PATH_UNTRUSTED
                          ? "this runs that library's code, which others than root can change"
                          : "run it as the owner of that library, which is not on this machine");
    }
    free(word);
    free(place);
    return advice;
}

static bool is(const char *text, const char *name)
{
    return text && strcmp(text, name) == 0;
}

static bool is_enabled_here(const char *library)
{
    static struct enablements list;
    if (!list.path)
        list = enablements_read();
    return enablements_have(&list, library);
}

static struct advice advise_on_plugin(char *const *key, int release)
{
    const char *reason = key[UNSERVED_REASON];
    if (is(reason, REASON_SWITCHED_OFF))
        return remark("their PMIX_MCA_gds leaves shmstore out");
    if (release != 0 && release < OLDEST_RANK_RELEASE)
        return remark("only ranks on PMIx 3.2 or later can be served");
    if (release != 0 && !layout_of(release))
        return remark("install a version of shmstore that knows this series of PMIx");
    if (is(reason, REASON_STATIC))
        return remark("link the program against a shared libpmix");
    if (is(reason, REASON_CONTAINER))
        return remark(
            "they run in a container: bind shmstore's prefix into it, or enable it there");
    if (!key[UNSERVED_LIBRARY])
        return remark("run 'shmstore enable --pmix' for their libpmix, which the server could not "
                      "see, unless it is static");
    struct advice advice = enable(key[UNSERVED_LIBRARY]);
    if (is(reason, REASON_DECLINED) && !advice.remark)
        advice.remark = text_format("they have a loader, which may be outdated; with "
                                    "gds_shmstore_verbose=1 it says why it declines");
    if (!advice.remark && is_enabled_here(key[UNSERVED_LIBRARY]))
        advice.remark = text_format("it is enabled here by now; if it stays on this list, look for "
                                    "a gds line in its users' parameter files");
    return advice;
}

static struct advice advise_on_build(char *const *key, int release)
{
    if (release < OLDEST_SERVER_RELEASE)
        return remark("their launcher is too old: use srun, or one with PMIx 4.2.2 or later");
    struct advice advice = key[UNSERVED_LIBRARY] ? enable(key[UNSERVED_LIBRARY]) : remark(NULL);
    char *more = advice.remark;
    advice.remark = text_format(
        "this is their launcher's PMIx: first add its build, with 'make install-build'%s%s",
        more ? "; " : "", more ?: "");
    free(more);
    return advice;
}

struct advice advise(const struct total *unserved)
{
    char *const *key = unserved->key;
    int release = parse_release(key[UNSERVED_PMIX] ?: "").number;
    if (is(key[UNSERVED_CAUSE], fallback_causes[FALLBACK_NO_PLUGIN].name))
        return advise_on_plugin(key, release);
    if (is(key[UNSERVED_CAUSE], fallback_causes[FALLBACK_NO_BUILD].name))
        return advise_on_build(key, release);
    return remark(cure_for(key[UNSERVED_CAUSE]));
}
