#include "tools/plugin_trust.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "common/locate.h"
#include "common/text.h"

static int is_side(const struct dirent *entry)
{
    return fnmatch("*.so", entry->d_name, 0) == 0;
}

static bool distrusts_builds(const char *folder, uid_t pmix_owner, struct distrust *distrust)
{
    if (judge_path(folder, pmix_owner, distrust) == PATH_UNTRUSTED)
        return true;
    struct dirent **builds = NULL;
    int count = scandir(folder, &builds, is_side, alphasort);
    bool found = false;
    for (int i = 0; i < count; i++) {
        char *build = text_format("%s/%s", folder, builds[i]->d_name);
        if (!found)
            found = judge_path(build, pmix_owner, distrust) == PATH_UNTRUSTED;
        free(build);
        free(builds[i]);
    }
    free(builds);
    return found;
}

bool distrusts_plugin(const char *loader, uid_t pmix_owner, struct distrust *distrust)
{
    if (judge_path(loader, pmix_owner, distrust) == PATH_UNTRUSTED)
        return true;
    char *builds = beside_loader(loader, BUILDS_FOLDER);
    bool found = distrusts_builds(builds, pmix_owner, distrust);
    free(builds);
    return found;
}
