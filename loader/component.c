/* The file that libpmix loads. It needs only libc, so any libpmix can load it unharmed. It hands
 * over to the rank side, or to the server's build for the release that has called it, or else
 * leaves the process to that libpmix's own stores. libpmix calls register_parameters, open and
 * query, in that order. */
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
#include "joblog/declined_jobs.h"
#include "loader/caller.h"
#include "loader/declining_module.h"
#include "loader/early_component.h"
#include "loader/interface.h"
#include "loader/site_settings.h"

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
static const struct side *rank_side, *build;
static const struct side *taking_part;
static void *offered_module;
static const void *modules_caller;
static const void *sides_caller; /* a process with two libpmix has its sides for the first only */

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

/* The sides lie outside the plugin folder, where libpmix would warn of them. */
static bool find_side(const char *file, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    if (realpath(own_file(), folder) == NULL)
        return false;
    *strrchr(folder, '/') = '\0';
    return snprintf(path, PATH_MAX, "%s/../%s", folder, file) < PATH_MAX && access(path, F_OK) == 0;
}

static const char *file_of(const struct caller *caller)
{
    return caller->file ?: "/proc/self/exe";
}

/* It is too late to keep root from running the loader, but not to have its owner mend that. */
static bool may_load(const struct caller *caller, const char *path, struct distrust *distrust)
{
    if (!can_be_root())
        return true;
    uid_t pmix_owner = owner_of_libpmix(file_of(caller));
    return judge_path(own_file(), pmix_owner, distrust) == PATH_TRUSTED &&
           judge_path(path, pmix_owner, distrust) == PATH_TRUSTED;
}

struct attempt {
    const char *file;
    const struct side **side;
    enum side_reply reply;
    enum {
        UNFIT,
        MISSING,
        UNTRUSTED
    } failure; /* for SIDE_DOES_NOT_FIT */
    const char *cause;
    char load_error[PATH_MAX]; /* the text of dlerror lasts only until the next dlopen */
    struct distrust distrust;
};

/* Returns NULL, and then the attempt says why. */
static const struct side *load_side(const struct caller *caller, struct attempt *attempt)
{
    char path[PATH_MAX];
    if (!find_side(attempt->file, path)) {
        attempt->failure = MISSING;
        attempt->cause = "none is installed";
        return NULL;
    }
    if (!may_load(caller, path, &attempt->distrust)) {
        attempt->failure = UNTRUSTED;
        return NULL;
    }
    if (!expose_caller(caller)) {
        attempt->cause = "the process has loaded another libpmix first";
        return NULL;
    }
    /* Binding now turns a missing symbol into an error here, and not a crash later. */
    void *handle = dlopen(path, RTLD_NOW);
    if (handle == NULL) {
        snprintf(attempt->load_error, PATH_MAX, "%s", dlerror() ?: "it cannot be loaded");
        attempt->cause = attempt->load_error;
        return NULL;
    }
    const struct side *side = dlsym(handle, SIDE_NAME);
    if (side == NULL) {
        attempt->cause = "it is from another version of shmstore than " PLUGIN_FILE;
        return NULL;
    }
    sides_caller = caller->base;
    if (side->views != NULL)
        pmix_mca_gds_shmstore_component.views = side->views;
    return side;
}

/* Returns whether the side has decided what becomes of the process. */
static bool try_side(const struct caller *caller, const struct side_request *request,
                     struct attempt *attempt)
{
    if (*attempt->side == NULL)
        *attempt->side = load_side(caller, attempt);
    attempt->reply = *attempt->side != NULL ? (*attempt->side)->prepare(request, &attempt->cause)
                                            : SIDE_DOES_NOT_FIT;
    return attempt->reply == SIDE_TAKES_PART || attempt->reply == SIDE_NOT_NEEDED;
}

/* A rank leaves it to its server to say so, once for the job. */
static void decline(const struct caller *caller, const struct attempt *attempt, bool named)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    int release = caller->release.number;
    bool is_worth_a_line = !started_as_rank() && (named || attempt->failure != MISSING);
    __typeof__(say) *tell = is_worth_a_line ? say : say_if_verbose;
    if (attempt->failure == UNTRUSTED)
        tell("not used on %s: " MESSAGE_UNTRUSTED ": %s; " CURE_UNTRUSTED_PLUGIN, host,
             attempt->distrust.cause);
    else if (attempt->side == &rank_side)
        tell("not used on %s: " MESSAGE_NO_RANK_SIDE " PMIx " RELEASE_FORMAT ": %s", host,
             RELEASE_PARTS(release), attempt->cause);
    else
        tell("not used on %s: " MESSAGE_NO_BUILD " PMIx " RELEASE_FORMAT ": %s; %s", host,
             RELEASE_PARTS(release), attempt->cause,
             release >= OLDEST_SERVER_RELEASE ? "build and install shmstore against this PMIx"
                                              : "use a launcher with PMIx 4.2.2 or later");
}

static void offer_module(const struct caller *caller, void *module)
{
    offered_module = module;
    modules_caller = caller->base;
}

/* A launcher that another one has started may have its setting from that one's site, as from
 * Slurm's PMIxEnv. */
static const struct job_log *find_log(const struct caller *caller)
{
    static struct settings settings;
    static struct job_log log = {.destination = settings.log};
    const char *text = parameter_text("log") ?: "off";
    settings = read_settings(parameter_text);
    log.is_sites = started_as_rank() ||
                   (strcmp(text, "off") != 0 && is_site_setting(caller->sysconfdir, "log", text));
    log.pmix_owner = *settings.log == '/' && can_be_root() ? owner_of_libpmix(file_of(caller)) : 0;
    return &log;
}

static void log_declined_jobs(const struct caller *caller, const struct attempt *attempt,
                              const struct job_log *log)
{
    bool is_untrusted = attempt->failure == UNTRUSTED;
    start_declined_jobs(log, &(struct decline){
                                 .release = caller->release.number,
                                 .libpmix = file_of(caller),
                                 .cause = is_untrusted ? FALLBACK_UNTRUSTED : FALLBACK_NO_BUILD,
                                 .detail = is_untrusted ? attempt->distrust.cause : attempt->cause,
                             });
    if (layout_of(caller->release.number) != NULL)
        offer_module(caller, declining_module());
    else
        log_unknown_job(); /* a module in a layout that it may not have could crash it */
}

/* Only a side can tell what the process is. One that a server has started may be a server too. */
static const struct side *choose_side(const struct caller *caller, bool named)
{
    char build_file[sizeof(BUILD_FILE_FORMAT) + 32];
    snprintf(build_file, sizeof(build_file), BUILD_FILE_FORMAT,
             RELEASE_PARTS(caller->release.number));
    struct attempt as_rank = {RANK_SIDE_FILE, .side = &rank_side},
                   as_server = {build_file, .side = &build};
    struct side_request request = {parameter_text, caller->release, find_log(caller),
                                   .named = named};
    /* A rank without an offer explains that, unless its server has had no usable build to run. */
    bool starts_with_build = !started_as_rank() || (named && offered_address() == NULL);
    struct attempt *order[] = {starts_with_build ? &as_server : &as_rank,
                               starts_with_build ? &as_rank : &as_server};
    for (size_t i = 0; i < 2; i++) {
        if (try_side(caller, &request, order[i]))
            return order[i]->reply == SIDE_TAKES_PART ? *order[i]->side : NULL;
        request.build_fits = order[i] == &as_server && as_server.reply == SIDE_IS_THE_OTHER;
    }
    bool is_rank = started_as_rank() ? as_rank.reply == SIDE_DOES_NOT_FIT
                                     : as_server.reply != SIDE_DOES_NOT_FIT;
    decline(caller, is_rank ? &as_rank : &as_server, named);
    if (!is_rank && *request.log->destination != '\0')
        log_declined_jobs(caller, &as_server, request.log);
    return NULL;
}

static int register_parameters(void)
{
    struct caller caller;
    struct mca_component *component = &pmix_mca_gds_shmstore_component.component;
    if (!identify_caller(__builtin_return_address(0), &caller))
        return MCA_SUCCESS;
    component->framework_version = gds_interface(&caller);
    restore_offered_stores(&caller);
    if (sides_caller != NULL && sides_caller != caller.base)
        return MCA_SUCCESS;
    /* All are strings to libpmix, whose own parsers are stricter than users are. */
    read_site_defaults(caller.sysconfdir, texts);
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        register_string(&caller, component, parameters[i].name, parameters[i].help, &texts[i]);
    struct settings settings = read_settings(parameter_text);
    set_message_level(settings.quiet, settings.verbose);

    const char *selection = *caller.gds_selection;
    bool named = names_shmstore(selection);
    bool wanted = named || settings.enable || offered_address() != NULL;
    if (!wanted && !started_as_rank())
        report_bad_setting("enable", parameter_text);
    offer_module(&caller, NULL);
    taking_part = wanted ? choose_side(&caller, named) : NULL;
    if (taking_part != NULL)
        offer_module(&caller, taking_part->module);
    /* A server keeps the other shared stores for ranks without a segment. Here they only cost. */
    if (taking_part != NULL && taking_part == rank_side && !named &&
        selects_store(selection, "hash"))
        select_stores(&caller, "shmstore,hash");
    return MCA_SUCCESS;
}

/* Every process needs hash, also one in which we have declined. */
static int open_component(void)
{
    struct caller caller;
    if (identify_caller(__builtin_return_address(0), &caller) &&
        !selects_store(*caller.gds_selection, "hash") &&
        (taking_part != NULL || names_shmstore(*caller.gds_selection)))
        add_hash(&caller);
    return MCA_SUCCESS;
}

static int query(void **module, int *priority)
{
    Dl_info caller;
    bool ours = offered_module != NULL && dladdr(__builtin_return_address(0), &caller) != 0 &&
                caller.dli_fbase == modules_caller;
    *module = ours ? offered_module : NULL;
    *priority = taking_part != NULL ? WINNING_BID : LOSING_BID;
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
                  .name = "shmstore",
                  .version = {SHMSTORE_MAJOR, SHMSTORE_MINOR, SHMSTORE_PATCH},
                  .open = open_component,
                  .query = query,
                  .register_parameters = register_parameters},
    .views = &no_views,
};

/* Its name before FIRST_RELEASE_WITH_PROJECTS. */
extern struct exported mca_gds_shmstore_component
    __attribute__((visibility("default"), alias(PLUGIN_SYMBOL)));
