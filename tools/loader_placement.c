#include "tools/loader_placement.h"

#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/locate.h"
#include "common/text.h"
#include "tools/mapped_file.h"
#include "tools/replace_file.h"

struct places {
    char loader[PATH_MAX], old_loader[PATH_MAX], early_loader[PATH_MAX];
    char parent[PATH_MAX];
    char builds[PATH_MAX];
};

static bool find_places(const char *folder, struct places *places)
{
    char real[PATH_MAX];
    if (!realpath(folder, real))
        return false;
    errno = ENAMETOOLONG;
    return snprintf(places->old_loader, PATH_MAX, "%s/" OLD_PLUGIN_FILE, real) < PATH_MAX &&
           snprintf(places->early_loader, PATH_MAX, "%s/" EARLY_PLUGIN_FILE, real) < PATH_MAX &&
           snprintf(places->loader, PATH_MAX, "%s/" PLUGIN_FILE, real) < PATH_MAX &&
           snprintf(places->parent, PATH_MAX, "%s", dirname(real)) < PATH_MAX &&
           snprintf(places->builds, PATH_MAX, "%s/" BUILDS_FOLDER, places->parent) < PATH_MAX;
}

static bool leads_to(const char *path, const char *real_path)
{
    char real[PATH_MAX];
    return realpath(path, real) && strcmp(real, real_path) == 0;
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static bool link_builds(const struct places *places, const char *loader)
{
    char *builds = beside_loader(loader, BUILDS_FOLDER), present[PATH_MAX] = "";
    bool needed =
        readlink(places->builds, present, sizeof(present) - 1) < 0 || strcmp(present, builds) != 0;
    if (needed && !replace_link(places->builds, builds))
        err(EXIT_FAILURE, "cannot make the link %s", places->builds);
    if (needed)
        printf("Linked %s to %s.\n", places->builds, builds);
    free(builds);
    return needed;
}

static bool copy_loader(const struct places *places, const char *loader, const char *copy)
{
    struct mapped_file wanted = map_file(loader), present = map_file(copy);
    if (!wanted.bytes)
        err(EXIT_FAILURE, "cannot read %s", loader);
    if (present.bytes && present.size == wanted.size &&
        memcmp(present.bytes, wanted.bytes, wanted.size) == 0)
        return false;
    /* libpmix would complain of a temporary file among its plugins. */
    if (!replace_file(copy, wanted.bytes, wanted.size, places->parent))
        err(EXIT_FAILURE, "cannot write %s", copy);
    printf("Copied the loader to %s.\n", copy);
    return true;
}

/* A link that leads nowhere would hide the whole folder from libpmix, so it is made after the copy
 * and removed before it. */
static bool link_early_loader(const struct places *places)
{
    if (leads_to(places->early_loader, places->old_loader))
        return false;
    if (symlink(OLD_PLUGIN_FILE, places->early_loader) != 0)
        err(EXIT_FAILURE, "cannot make the link %s", places->early_loader);
    printf("Linked %s to " OLD_PLUGIN_FILE ".\n", places->early_loader);
    return true;
}

/* The link to the builds is made first and removed last, so it shows that the loader beside it is
 * our own. */
static void refuse_other_installation(const struct places *places)
{
    const char *const paths[] = {places->loader, places->builds};
    for (size_t i = 0; i < sizeof(paths) / sizeof(*paths); i++)
        if (!is_link(places->builds) && access(paths[i], F_OK) == 0)
            errx(EXIT_FAILURE,
                 "%s belongs to another installation of shmstore: remove that one, or use its "
                 "command",
                 paths[i]);
}

bool distrusts_places(const char *folder, uid_t pmix_owner, struct distrust *distrust)
{
    struct places places;
    struct stat link;
    if (judge_path(folder, pmix_owner, distrust) == PATH_UNTRUSTED)
        return true;
    if (!find_places(folder, &places))
        return false;
    /* A loader that is replaced keeps its owner and mode. Where the link leads now is no matter. */
    return judge_path(places.loader, pmix_owner, distrust) == PATH_UNTRUSTED ||
           judge_path(places.old_loader, pmix_owner, distrust) == PATH_UNTRUSTED ||
           judge_path(places.early_loader, pmix_owner, distrust) == PATH_UNTRUSTED ||
           (lstat(places.builds, &link) == 0 &&
            !trusts_owner(places.builds, link.st_uid, pmix_owner, distrust));
}

bool place_loader(const char *folder, const char *loader, bool has_old_name)
{
    struct places places;
    if ((mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST) || !find_places(folder, &places))
        err(EXIT_FAILURE, "cannot make the folder %s", folder);
    if (leads_to(places.loader, loader))
        return false;
    refuse_other_installation(&places);
    bool linked = link_builds(&places, loader);
    bool copied = copy_loader(&places, loader, has_old_name ? places.old_loader : places.loader);
    return (has_old_name && link_early_loader(&places)) || copied || linked;
}

static void remove_if_present(const char *path)
{
    if (unlink(path) == 0)
        printf("Removed %s.\n", path);
    else if (errno != ENOENT)
        err(EXIT_FAILURE, "cannot remove %s", path);
}

bool has_placed_loader(const char *folder)
{
    struct places places;
    return find_places(folder, &places) && is_link(places.builds);
}

bool has_packaged_loader(const char *folder)
{
    struct places places;
    return find_places(folder, &places) && !is_link(places.builds) &&
           access(places.loader, F_OK) == 0;
}

bool has_old_loader(const char *folder)
{
    struct places places;
    return find_places(folder, &places) && access(places.old_loader, F_OK) == 0;
}

bool remove_loader(const char *folder)
{
    struct places places;
    if (!find_places(folder, &places) || !is_link(places.builds))
        return false;
    remove_if_present(places.early_loader);
    remove_if_present(places.old_loader);
    remove_if_present(places.loader);
    remove_if_present(places.builds);
    return true;
}
