/* `shmstore enable` and `shmstore disable`. */
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapter/release.h"
#include "adapter/selection.h"
#include "common/locate.h"
#include "common/text.h"
#include "plugin/parameters.h"
#include "tools/commands.h"
#include "tools/enablements.h"
#include "tools/installation.h"
#include "tools/libpmix.h"
#include "tools/loader_placement.h"
#include "tools/plugin_trust.h"
#include "tools/replace_file.h"
#include "tools/settings.h"

/* What the command switches: one installation of PMIx for all users, or all for one user. */
struct scope {
    struct installation pmix;
    const char *user_folder; /* NULL unless it is one user */
    const char *description;
    const char *plugin_folder;
    const char *where; /* as the list of enablements names this PMIx */
    struct setting_sources site;
    struct parameter_file file;          /* the one that is switched */
    struct parameter_file open_mpi_file; /* only for one user */
};

static const char *own_pmix_folder(void)
{
    char *folder = user_pmix_folder();
    struct stat status;
    if (!folder)
        errx(EXIT_FAILURE, "you have no home folder: set HOME");
    /* Under sudo, root would leave files there that the user cannot change. */
    if (geteuid() == 0 && stat(dirname(strdupa(folder)), &status) == 0 && status.st_uid != 0)
        errx(EXIT_FAILURE, "%s is another user's: run --user as that user, without sudo", folder);
    return folder;
}

static const char *absolute_path(const char *path)
{
    char folder[PATH_MAX];
    return *path == '/' || !getcwd(folder, sizeof(folder)) ? path
                                                           : text_format("%s/%s", folder, path);
}

static void find_scope(struct scope *scope, const struct invocation *invocation)
{
    scope->site = site_sources(&scope->pmix);
    scope->where = absolute_path(invocation->pmix ?: libpmix_as_named());
    if (invocation->user) {
        mode_t mask = umask(0);
        umask(can_be_root() ? mask | S_IWGRP | S_IWOTH : mask); /* Root must trust what is made. */
        scope->user_folder = own_pmix_folder();
        scope->description = "the launchers that you start";
        scope->plugin_folder = text_format("%s/" USER_PLUGIN_FOLDER, scope->user_folder);
        scope->file =
            parameter_file_read(text_format("%s/" USER_PARAMETER_FILE, scope->user_folder));
        scope->open_mpi_file = parameter_file_read(
            text_format("%s/.openmpi/" USER_PARAMETER_FILE, dirname(strdupa(scope->user_folder))));
    } else {
        umask(S_IWGRP | S_IWOTH); /* Every user's ranks must be able to read what is made. */
        scope->description =
            text_format("PMIx %s (%s)", release_text(scope->pmix.release), scope->pmix.libpmix);
        scope->plugin_folder = scope->pmix.plugin_folder;
        scope->file = scope->site.files[SITE_FILE_OF_PMIX];
    }
}

static _Noreturn void refuse_writing(const struct scope *scope, const char *path)
{
    bool needs_rights = !scope->user_folder && (errno == EACCES || errno == EROFS);
    errx(EXIT_FAILURE, "cannot write %s: %m%s", path,
         needs_rights ? "; run this as its owner, or add --user to switch only your own jobs" : "");
}

static void require_editable(const struct scope *scope, const struct parameter_file *file)
{
    struct stat status;
    if (file->error == ENOENT && lstat(file->path, &status) == 0)
        errx(EXIT_FAILURE, "%s is a link to a file that does not exist", file->path);
    if (file->error == ENOENT)
        return;
    if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
        errx(EXIT_FAILURE, "%s is not a regular file", file->path);
    if (file->error)
        errx(EXIT_FAILURE, "cannot read %s: %s", file->path, strerror(file->error));
    if (strlen(file->text) != file->size)
        errx(EXIT_FAILURE, "libpmix cannot read %s, which has NUL bytes: save it as UTF-8",
             file->path);
    if (file->ends_in_comment)
        errx(EXIT_FAILURE, "%s has a '/*' comment that never ends: close it", file->path);
    /* Root could write it, but somebody has locked it on purpose. */
    if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
        errx(EXIT_FAILURE, "%s is read-only: allow writing with chmod u+w", file->path);
    if (access(file->path, W_OK) != 0)
        refuse_writing(scope, file->path);
}

/* A root server would decline these files, or run them before the loader can decline. */
static void require_trusted(const struct scope *scope, const char *loader)
{
    struct distrust distrust;
    uid_t pmix_owner = owner_of_libpmix(scope->pmix.libpmix);
    if (distrusts_plugin(loader, pmix_owner, &distrust) ||
        distrusts_places(scope->plugin_folder, pmix_owner, &distrust))
        errx(EXIT_FAILURE,
             "a root server must not load the plugin: %s; " CURE_UNTRUSTED_PLUGIN "%s",
             text_escape(distrust.cause, strlen(distrust.cause)),
             can_be_root() ? "" : ", or add --user to switch only your own jobs");
}

static bool enables(const struct parameter_file *file)
{
    const struct setting *setting = parameter_file_find(file, ENABLE_PARAMETER);
    return setting && switch_is_on(setting->value);
}

static void make_folder_of(const struct scope *scope, const char *path)
{
    char *folder = dirname(strdupa(path));
    if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST)
        refuse_writing(scope, folder);
}

/* A NULL value removes the parameter, and the file too if that was all it had. */
static void write_parameter(const struct scope *scope, struct parameter_file *file,
                            const char *name, const char *value)
{
    require_editable(scope, file);
    char *text = parameter_file_edited(file, name, value);
    char real[PATH_MAX];
    struct stat status;
    /* A link stays a link. */
    bool is_link = lstat(file->path, &status) == 0 && S_ISLNK(status.st_mode);
    const char *path = is_link && realpath(file->path, real) ? real : file->path;
    make_folder_of(scope, path);
    if (!*text && !is_link ? unlink(path) != 0
                           : !replace_file(path, text, strlen(text), dirname(strdupa(path))))
        refuse_writing(scope, path);
    free(text);

    if (value)
        printf("Set %s = %s in %s.\n", name, value, file->path);
    else
        printf("Removed %s from %s.\n", name, file->path);
    *file = parameter_file_read(file->path);
}

static const struct setting *effective_setting(const struct scope *scope, const char *name)
{
    const struct setting *own = scope->user_folder ? parameter_file_find(&scope->file, name) : NULL;
    return parameter_file_find(&scope->site.files[OVERRIDE_FILE], name) ?: own ?: sources_find(&scope->site, name);
}

static void warn_of(const struct setting *setting, const char *consequence)
{
    char *value = text_escape(setting->value, strlen(setting->value));
    fflush(stdout);
    warnx("%s has '%s = %s', %s", setting->place, setting->name, value, consequence);
    free(value);
}

static void warn_if_hidden_from_others(const char *builds)
{
    struct stat status;
    for (char *folder = strdupa(builds); strcmp(folder, "/") != 0; folder = dirname(folder))
        if (stat(folder, &status) == 0 && !(status.st_mode & S_IXOTH))
            warnx("other users cannot enter %s, so their ranks will get no segment", folder);
}

static void warn_of_unserved_jobs(const struct scope *scope, const char *loader)
{
    char *builds = beside_loader(loader, BUILDS_FOLDER),
         *build = build_of(loader, scope->pmix.release);
    if (access(build, F_OK) != 0)
        printf("Ranks on PMIx %s are served, but a launcher on it is not%s.\n",
               release_text(scope->pmix.release),
               scope->pmix.release >= OLDEST_SERVER_RELEASE
                   ? ", unless you add its build with 'make install-build'"
                   : "");
    fflush(stdout);
    if (!layout_of(scope->pmix.release))
        warnx("this version of shmstore does not know PMIx %s, so its ranks will get no segment",
              release_text(scope->pmix.release));
    if (!scope->user_folder)
        warn_if_hidden_from_others(builds);
    free(builds);
    free(build);

    const struct setting *stores = effective_setting(scope, "gds");
    if (stores && names_shmstore(stores->value))
        warn_of(stores, "which can stop a PMIx that lacks shmstore: remove that "
                        "line, since it is no longer needed");
    const char *variable = getenv(VARIABLE_PREFIX "gds");
    if (variable && gds_leaves_out_shmstore(variable))
        warnx("your environment has a " VARIABLE_PREFIX "gds that leaves shmstore out: unset it");
}

/* Other lines are the user's, so they are only pointed out. */
static bool is_kept_off(const struct scope *scope)
{
    const struct setting *stores = effective_setting(scope, "gds");
    const struct setting *obstacle =
        parameter_file_find(&scope->site.files[OVERRIDE_FILE], ENABLE_PARAMETER);
    if (stores && gds_leaves_out_shmstore(stores->value))
        obstacle = stores;
    else if (!obstacle || switch_is_on(obstacle->value))
        return false;
    warn_of(obstacle, "so shmstore stays off until that line is removed");
    return true;
}

static bool is_kept_on(const struct scope *scope)
{
    const struct setting *obstacle = effective_setting(scope, "gds");
    const struct parameter_file *override = &scope->site.files[OVERRIDE_FILE];
    if (enables(override))
        obstacle = parameter_file_find(override, ENABLE_PARAMETER);
    else if (!obstacle || !names_shmstore(obstacle->value))
        return false;
    warn_of(obstacle, "so shmstore stays on: remove that line, and run this again");
    return true;
}

static int conclude(const struct scope *scope, bool changed, const char *state)
{
    printf("shmstore %s %s for %s.\n", changed ? "is now" : "was already", state,
           scope->description);
    return EXIT_SUCCESS;
}

static bool is_asked_to_show_errors(const struct setting *load_errors)
{
    bool shows_errors = load_errors && strcasecmp(load_errors->value, "none") != 0;
    if (shows_errors)
        parse_switch(load_errors->value, &shows_errors);
    if (shows_errors)
        warn_of(load_errors, "so ranks on PMIx 3.2 to 4.2.0 are left out: remove that line, or "
                             "enable their PMIx with --pmix");
    return shows_errors;
}

static bool hide_load_errors(const struct scope *scope, struct parameter_file *file,
                             const char *name)
{
    if (parameter_file_find(file, LOAD_ERRORS_NAME) || parameter_file_find(file, name))
        return false;
    write_parameter(scope, file, name, "0");
    return true;
}

/* All releases search a user's folder, and later ones warn of the old names unless told not to.
 * Open MPI 4 tells them itself, from its own parameter. */
static bool place_old_loader_too(struct scope *scope, const char *loader)
{
    if (is_asked_to_show_errors(effective_setting(scope, LOAD_ERRORS_NAME)) ||
        is_asked_to_show_errors(parameter_file_find(&scope->open_mpi_file, LOAD_ERRORS_NAME)))
        return false;
    bool changed = hide_load_errors(scope, &scope->file, LOAD_ERRORS_PARAMETER);
    changed |= hide_load_errors(scope, &scope->open_mpi_file, OPEN_MPI_LOAD_ERRORS_PARAMETER);
    return place_loader(scope->plugin_folder, loader, true) || changed;
}

static void show_load_errors(const struct scope *scope, struct parameter_file *file,
                             const char *name)
{
    if (parameter_file_find(file, name))
        write_parameter(scope, file, name, NULL);
}

/* Returns PMIx's own file if that has a line which outranks the one that is switched, or NULL. */
static struct parameter_file *outranking_line(const struct scope *scope)
{
    struct parameter_file *file = &scope->site.files[PARAMETER_FILE];
    return !scope->user_folder && parameter_file_find(file, ENABLE_PARAMETER) ? file : NULL;
}

static bool list_as_enabled(const struct scope *scope, const char *loader)
{
    char *builds = beside_loader(loader, BUILDS_FOLDER),
         *build = build_of(loader, scope->pmix.release);
    bool changed = enablements_update(
        scope->where, &(struct enablement){scope->where, builds, access(build, F_OK) == 0});
    free(builds);
    free(build);
    return changed;
}

static bool is_enabled_below(const struct scope *scope)
{
    size_t first = scope->user_folder ? PARAMETER_FILE : SITE_FILE_OF_MACHINE;
    const struct setting_sources lower = {scope->site.files + first, scope->site.count - first};
    const struct setting *setting = sources_find(&lower, ENABLE_PARAMETER);
    return setting && switch_is_on(setting->value);
}

int command_enable(const struct invocation *invocation)
{
    static struct scope scope;
    char loader[PATH_MAX];
    if (!realpath(loader_beside_program(), loader))
        err(EXIT_FAILURE, "cannot use %s", loader_beside_program());
    scope.pmix = installation_find(invocation->pmix);
    find_scope(&scope, invocation);
    if (scope.user_folder && !scope.pmix.reads_user_folder)
        errx(EXIT_FAILURE,
             "%s was built to ignore ~/.pmix: enable it without --user, or use 'shmstore run'",
             scope.pmix.libpmix);

    bool needs_line = !enables(&scope.file);
    if (needs_line)
        require_editable(&scope, &scope.file);
    struct parameter_file *outranking = outranking_line(&scope);
    bool is_outranked = outranking && !enables(outranking);
    if (is_outranked)
        require_editable(&scope, outranking);
    if (!scope.user_folder || can_be_root())
        require_trusted(&scope, loader);
    make_folder_of(&scope, scope.plugin_folder);
    bool is_old = !scope.user_folder && scope.pmix.release < FIRST_RELEASE_WITH_PROJECTS;
    bool changed = place_loader(scope.plugin_folder, loader, is_old) || needs_line || is_outranked;
    if (needs_line)
        write_parameter(&scope, &scope.file, ENABLE_PARAMETER, "1");
    if (is_outranked)
        write_parameter(&scope, outranking, ENABLE_PARAMETER, NULL);
    changed |=
        scope.user_folder ? place_old_loader_too(&scope, loader) : list_as_enabled(&scope, loader);

    warn_of_unserved_jobs(&scope, loader);
    return is_kept_off(&scope) ? EXIT_FAILURE : conclude(&scope, changed, "enabled");
}

/* A package runs this as root, long after somebody has judged the library. */
static struct installation find_without_loading(const char *where)
{
    struct installation pmix;
    const char *fault = installation_query(where, &pmix);
    if (fault)
        errx(EXIT_FAILURE, "%s", fault);
    return pmix;
}

int disable_pmix(const struct invocation *invocation)
{
    static struct scope scope;
    if (invocation->pmix && !invocation->user && !installation_exists(invocation->pmix) &&
        enablements_update(absolute_path(invocation->pmix), NULL))
        return EXIT_SUCCESS;
    scope.pmix =
        invocation->pmix ? find_without_loading(invocation->pmix) : installation_find(NULL);
    find_scope(&scope, invocation);

    struct parameter_file *outranking = outranking_line(&scope);
    if (outranking)
        write_parameter(&scope, outranking, ENABLE_PARAMETER, NULL);
    if (invocation->all && enables(&scope.site.files[SITE_FILE_OF_MACHINE]))
        write_parameter(&scope, &scope.site.files[SITE_FILE_OF_MACHINE], ENABLE_PARAMETER, NULL);
    /* Where a lower file switches a loader on that stays, this one has to switch it off. */
    bool loader_stays = scope.user_folder || has_packaged_loader(scope.plugin_folder);
    const char *value = loader_stays && is_enabled_below(&scope) ? "0" : NULL;
    bool has_line = parameter_file_find(&scope.file, ENABLE_PARAMETER) != NULL;
    bool unreadable = scope.file.error && scope.file.error != ENOENT;
    bool needs_edit = unreadable || (value ? !has_line || enables(&scope.file) : has_line);
    if (needs_edit)
        write_parameter(&scope, &scope.file, ENABLE_PARAMETER, value);

    /* Without the loader, a `gds` that names shmstore alone would leave jobs no store at all. */
    if (is_kept_on(&scope))
        return EXIT_FAILURE;
    bool hides_errors = scope.user_folder && has_old_loader(scope.plugin_folder);
    bool removed = remove_loader(scope.plugin_folder);
    if (hides_errors) {
        show_load_errors(&scope, &scope.file, LOAD_ERRORS_PARAMETER);
        show_load_errors(&scope, &scope.open_mpi_file, OPEN_MPI_LOAD_ERRORS_PARAMETER);
    }
    if (!scope.user_folder)
        removed |= enablements_update(scope.where, NULL);
    return conclude(&scope, removed || needs_edit || outranking, "disabled");
}
