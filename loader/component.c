/* The file that libpmix loads. It needs only libc, so any libpmix can load it unharmed. It hands
 * over to the build for the release that has called it, or else leaves the process to that
 * libpmix's own stores. libpmix calls register_parameters, open and query, in that order. */
#include "loader/component.h"

#include <assert.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapter/message.h"
#include "adapter/names.h"
#include "adapter/selection.h"
#include "client_glue/views.h"
#include "common/trust.h"
#include "loader/caller.h"
#include "loader/interface.h"
#include "plugin/parameters.h"

#define QUOTE(name) #name
#define TEXT_OF(macro) QUOTE(macro)

struct exported {
    union {
        struct mca_component component;
        char room[VIEW_FUNCTIONS_OFFSET];
    };
    const struct view_functions *views;
};

static_assert(offsetof(struct exported, views) == VIEW_FUNCTIONS_OFFSET, "libshmstore looks here");

__attribute__((visibility("default"))) extern struct exported pmix_mca_gds_shmstore_component;

static char *texts[PARAMETER_COUNT];
static const struct build *build;
static const void *build_caller; /* a process with two libpmix has a build for the first only */
static bool takes_part;

static const char *parameter_text(const char *name)
{
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        if (strcmp(parameters[i].name, name) == 0)
            return texts[i];
    return NULL;
}

static const char *own_file(void)
{
    Dl_info self;
    return dladdr(texts, &self) != 0 ? self.dli_fname : "";
}

/* The builds lie outside the plugin folder, where libpmix would warn of them. */
static bool find_build(const struct caller *caller, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    if (realpath(own_file(), folder) == NULL)
        return false;
    *strrchr(folder, '/') = '\0';
    return snprintf(path, PATH_MAX, "%s/../" BUILD_FILE_FORMAT, folder, caller->release.major,
                    caller->release.minor, caller->release.release) < PATH_MAX &&
           access(path, F_OK) == 0;
}

/* Returns why the build cannot be had, or NULL. */
static const char *load_build(const struct caller *caller, const char *path)
{
    if (build != NULL)
        return NULL;
    if (!expose_caller(caller))
        return "the process has loaded another libpmix first";
    /* Binding now turns a missing symbol into an error here, and not a crash later. */
    void *handle = dlopen(path, RTLD_NOW);
    if (handle == NULL)
        return dlerror() ?: "the build cannot be loaded";
    build = dlsym(handle, TEXT_OF(BUILD_SYMBOL));
    if (build == NULL)
        return "the build is from another version of shmstore than " PLUGIN_FILE;
    build_caller = caller->base;
    pmix_mca_gds_shmstore_component.views = build->views;
    return NULL;
}

/* A rank leaves it to its server to say so, once for the job. */
static void decline(const struct caller *caller, const char *cause, bool worth_a_line)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    (worth_a_line && !started_as_rank() ? say : say_if_verbose)(
        "not used on %s: " MESSAGE_NO_BUILD
        " PMIx %d.%d.%d: %s; build and install shmstore against this PMIx",
        host, caller->release.major, caller->release.minor, caller->release.release, cause);
}

/* It is too late to keep root from running the loader, but not to have its owner mend that. */
static bool may_load(const struct caller *caller, const char *path, struct distrust *distrust)
{
    if (!can_be_root())
        return true;
    uid_t pmix_owner = owner_of_libpmix(caller->file ?: "/proc/self/exe");
    return judge_path(own_file(), pmix_owner, distrust) == PATH_TRUSTED &&
           judge_path(path, pmix_owner, distrust) == PATH_TRUSTED;
}

static void decline_untrusted(const struct distrust *distrust)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    (started_as_rank() ? say_if_verbose : say)(
        "not used on %s: " MESSAGE_UNTRUSTED ": %s; " CURE_UNTRUSTED_PLUGIN, host, distrust->cause);
}

static enum build_reply start_build(const struct caller *caller, bool named)
{
    char path[PATH_MAX];
    if (build == NULL && !find_build(caller, path)) {
        decline(caller, "none is installed", named);
        return BUILD_DOES_NOT_FIT;
    }
    struct distrust distrust;
    if (build == NULL && !may_load(caller, path, &distrust)) {
        decline_untrusted(&distrust);
        return BUILD_DOES_NOT_FIT;
    }
    const char *cause = load_build(caller, path);
    enum build_reply reply =
        cause != NULL ? BUILD_DOES_NOT_FIT
                      : build->prepare(&(struct build_request){parameter_text, named}, &cause);
    if (reply == BUILD_DOES_NOT_FIT)
        decline(caller, cause, true);
    return reply;
}

static bool is_supported(const void *return_address, struct caller *caller)
{
    return identify_caller(return_address, caller) &&
           (build == NULL || build_caller == caller->base);
}

static int register_parameters(void)
{
    struct caller caller;
    if (!is_supported(__builtin_return_address(0), &caller))
        return MCA_SUCCESS;
    /* All are strings to libpmix, whose own parsers are stricter than users are. */
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        texts[i] = (char *)parameters[i].default_text;
        caller.register_string(&pmix_mca_gds_shmstore_component.component, parameters[i].name,
                               parameters[i].help, MCA_TYPE_STRING, &texts[i]);
    }
    struct settings settings = read_settings(parameter_text);
    set_message_level(settings.quiet, settings.verbose);

    const char *selection = *caller.gds_selection;
    bool named = names_shmstore(selection);
    bool wanted = named || settings.enable || offered_address() != NULL;
    if (!wanted && !started_as_rank())
        report_bad_setting("enable", parameter_text);
    enum build_reply reply = wanted ? start_build(&caller, named) : BUILD_NOT_NEEDED;
    takes_part = reply == BUILD_SERVES || reply == BUILD_HAS_ATTACHED;
    /* A server keeps the other shared stores for ranks without a segment. Here they only cost. */
    if (reply == BUILD_HAS_ATTACHED && !named && selects_store(selection, "hash"))
        select_stores(&caller, "shmstore,hash");
    return MCA_SUCCESS;
}

/* Every process needs hash, also one in which we have declined. */
static int open_component(void)
{
    struct caller caller;
    if (identify_caller(__builtin_return_address(0), &caller) &&
        !selects_store(*caller.gds_selection, "hash") &&
        (takes_part || names_shmstore(*caller.gds_selection)))
        add_hash(&caller);
    return MCA_SUCCESS;
}

static int query(void **module, int *priority)
{
    Dl_info caller;
    bool ours = takes_part && dladdr(__builtin_return_address(0), &caller) != 0 &&
                caller.dli_fbase == build_caller;
    *module = ours ? build->module : NULL;
    *priority = WINNING_BID;
    return MCA_SUCCESS;
}

static shmstore_status open_no_view(const char *nspace, const char *key, shmstore_handle **handle)
{
    (void)nspace, (void)key, (void)handle;
    return SHMSTORE_INACTIVE;
}

static const struct view_functions no_views = {sizeof(no_views), .open = open_no_view};

struct exported pmix_mca_gds_shmstore_component = {
    .component = {.mca_version = {2, 1, 0},
                  .project = "pmix",
                  .framework = "gds",
                  .framework_version = {2, 0, 0}, /* PMIx 7's; earlier releases do not check it */
                  .name = "shmstore",
                  .version = {SHMSTORE_MAJOR, SHMSTORE_MINOR, SHMSTORE_PATCH},
                  .open = open_component,
                  .query = query,
                  .register_parameters = register_parameters},
    .views = &no_views,
};
