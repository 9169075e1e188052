#include "tools/check/installation.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapter/selection.h"
#include "common/text.h"
#include "loader/interface.h"
#include "tools/check/launch.h"
#include "tools/check/root.h"
#include "tools/libpmix.h"
#include "tools/mapped_file.h"
#include "tools/settings.h"
#include "tools/slurm.h"

struct subject {
    struct findings *problems;
    const struct installation *pmix;
    const char *name, *loader, *enable_again;
};

/* For `return fail(...)`. */
static bool fail(const struct subject *subject, const char *id, char *cause, const char *cure)
{
    findings_add(subject->problems, id,
                 text_format("Jobs on %s are not served: %s.", subject->name, cause), cure);
    free(cause);
    return false;
}

/* A loader finds its sides by this name, which changes whenever they would misunderstand it. */
static bool names_our_side(const char *path)
{
    struct mapped_file file = map_file(path);
    bool found = file.bytes && memmem(file.bytes, file.size, SIDE_NAME, sizeof(SIDE_NAME));
    unmap_file(file);
    return found;
}

/* Returns the first file or folder on the way that is closed to other users, or NULL. */
static char *closed_to_others(const char *path)
{
    char real[PATH_MAX];
    struct stat status;
    mode_t needed = S_IROTH;
    for (char *part = realpath(path, real); part && strcmp(part, "/") != 0; part = dirname(part)) {
        if (stat(part, &status) == 0 && !(status.st_mode & needed))
            return text_format("%s", part);
        needed = S_IXOTH;
    }
    return NULL;
}

/* Root's own job would pass where no user's does. What is closed together with libpmix is meant to
 * be. */
static bool is_open_to_users(const struct subject *subject, const char *path)
{
    char *closed = geteuid() == 0 ? closed_to_others(path) : NULL;
    char *closed_pmix = closed ? closed_to_others(subject->pmix->libpmix) : NULL;
    bool is_open = !closed || closed_pmix;
    if (!is_open)
        findings_add(subject->problems, "closed-to-users",
                     text_format("Users' jobs on %s need %s, which is closed to them.",
                                 subject->name, closed),
                     "Let all users read it, with chmod o+rX.");
    free(closed_pmix);
    free(closed);
    return is_open;
}

static bool has_file(const struct subject *subject, const char *path)
{
    if (access(path, R_OK) != 0)
        return fail(subject, NO_LONGER_ENABLED, text_format("%s: %m", path), subject->enable_again);
    if (!names_our_side(path))
        return fail(subject, NO_LONGER_ENABLED,
                    text_format("%s is from another version of shmstore", path),
                    subject->enable_again);
    return is_open_to_users(subject, path);
}

static bool serves_ranks(const struct subject *subject)
{
    char *rank_side = beside_loader(subject->loader, RANK_SIDE_FILE);
    bool has_files = has_file(subject, subject->loader) && has_file(subject, rank_side);
    free(rank_side);
    if (has_files && !layout_of(subject->pmix->release))
        return fail(subject, "wrong-libpmix",
                    text_format("this version of shmstore does not know that series"),
                    "Install a later version of shmstore.");
    return has_files;
}

static bool is_switched_on(const struct subject *subject, enum role role)
{
    struct setting_sources sources = site_sources(subject->pmix);
    const struct setting *stores = sources_find(&sources, "gds"),
                         *enable = sources_find(&sources, ENABLE_PARAMETER);
    const struct setting *obstacle =
        stores && gds_leaves_out_shmstore(stores->value) ? stores : NULL;
    bool needs_switch = role != ROLE_RANKS && !(stores && names_shmstore(stores->value));
    if (!obstacle && needs_switch && enable && !switch_is_on(enable->value))
        obstacle = enable;
    if (obstacle)
        return fail(
            subject, SWITCHED_OFF,
            text_format("%s has '%s = %s'", obstacle->place, obstacle->name, obstacle->value),
            "Remove that line, or run 'shmstore disable' if it is meant.");
    if (needs_switch && !enable)
        return fail(subject, NO_LONGER_ENABLED,
                    text_format("no file of the site sets " ENABLE_PARAMETER),
                    subject->enable_again);
    for (size_t i = SITE_FILE_OF_PMIX; i < sources.count; i++)
        if (sources.files[i].count > 0 && !is_open_to_users(subject, sources.files[i].path))
            return false;
    return true;
}

static bool suits_slurm(const struct subject *subject, const char *path)
{
    return !has_slurm_daemon() ||
           check_root_would_load(subject->problems, subject->pmix->libpmix, path);
}

static void check_build(const struct subject *subject, enum role role)
{
    char *build = build_of(subject->loader, subject->pmix->release);
    bool has_build = access(build, R_OK) == 0;
    bool is_usable =
        !has_build || (suits_slurm(subject, subject->loader) && suits_slurm(subject, build) &&
                       is_open_to_users(subject, build));
    const char *complaint = NULL;
    if (is_usable && role != ROLE_OWN)
        complaint = has_build ? try_build(subject->pmix) : text_format("%s is missing", build);
    if (complaint)
        fail(subject, "wrong-libpmix", text_format("%s", complaint),
             "Build shmstore against that PMIx, and add the build with 'make install-build'. If no "
             "launcher uses it, disable it and enable it again.");
    free(build);
}

void check_installation(struct check_result *result, const struct installation *pmix,
                        const char *where, enum role role, const char *loader)
{
    const struct subject subject = {
        &result->problems,
        pmix,
        .name = text_format("PMIx %s (%s)", release_text(pmix->release), where),
        .loader = loader
                      ?: text_format("%s/%s", pmix->plugin_folder,
                                     pmix->release < FIRST_RELEASE_WITH_PROJECTS ? OLD_PLUGIN_FILE
                                                                                 : PLUGIN_FILE),
        .enable_again = role == ROLE_OWN ? "Run 'shmstore enable'."
                                         : text_format("Run 'shmstore enable --pmix %s'.", where),
    };
    if (serves_ranks(&subject) && is_switched_on(&subject, role) && role != ROLE_RANKS)
        check_build(&subject, role);
}
