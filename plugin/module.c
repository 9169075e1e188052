/* The entry point of a build: the loader has it prepare, and libpmix then starts its module. */
#include "adapter/hash.h"
#include "adapter/message.h"
#include "adapter/release.h"
#include "adapter/selection.h"
#include "client_glue/client.h"
#include "client_glue/views.h"
#include "loader/interface.h"
#include "plugin/parameters.h"
#include "server_glue/server.h"

static const uint64_t ring_from[] = {
    [RING_OFF] = 0,
    [RING_ON] = 1 << 20,    /* a smaller segment is done before a ring is set up */
    [RING_AUTO] = 16 << 20, /* below this, no gain can be measured */
};

static struct settings settings;
static bool is_server, is_named;
static pmix_gds_base_module_t module;

/* What concerns all ranks alike is said by the first alone. */
static bool is_first_rank(void)
{
    return started_as_rank() && strcmp(getenv("PMIX_RANK") ?: "", "0") == 0;
}

static void explain_missing_server(void)
{
    /* A server of another release has said so itself, if it was meant to use shmstore. */
    bool same_release = strcmp(getenv("PMIX_VERSION") ?: "", PMIX_VERSION) == 0;
    if (!started_as_rank())
        say_if_verbose("this process " MESSAGE_NO_SEGMENT ": no server has started this process");
    else
        (is_named && same_release && is_first_rank() ? say : say_if_verbose)(
            "job %s: no rank has a segment: the server does not run shmstore; "
            "run 'shmstore enable' on every node (or under Slurm, set PMIxEnv in mpi.conf)",
            getenv("PMIX_NAMESPACE"));
}

static enum build_reply prepare(const struct build_request *request, const char **cause)
{
    static struct ds_error mismatch;
    *cause = mismatch.text;
    if (!release_matches(&mismatch))
        return BUILD_DOES_NOT_FIT;
    const pmix_peer_t *self = pmix_globals.mypeer;
    is_named = request->named;
    is_server = self != NULL && PMIX_PEER_IS_SERVER(self);
    if (self == NULL || (!is_server && PMIX_PEER_IS_TOOL(self)))
        return BUILD_NOT_NEEDED; /* tools ask their server, as under hash */

    settings = read_settings(request->parameter);
    set_message_level(settings.quiet, settings.verbose || (settings.trace && !is_server) ||
                                          pmix_gds_base_framework.framework_verbose > 0);
    if (!is_server && offered_address() == NULL) {
        explain_missing_server();
        return BUILD_NOT_NEEDED;
    }
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        if (parameters[i].for_server ? is_server : !is_server && is_first_rank())
            report_bad_setting(parameters[i].name, request->parameter);
    if (is_server)
        return BUILD_SERVES;
    /* Before libpmix opens its stores, so that a rank without a segment still has them all. */
    return client_attach() ? BUILD_HAS_ATTACHED : BUILD_NOT_NEEDED;
}

static pmix_status_t start(pmix_info_t info[], size_t count)
{
    (void)info, (void)count;
    if (hash_module() == NULL)
        return PMIX_ERR_TAKE_NEXT_OPTION;
    if (is_server)
        server_start(&(struct server_options){
            .numa = settings.numa,
            .replica_budget = settings.replica_budget,
            .max_size = settings.max_size,
            .ring_from = ring_from[settings.io_uring],
            .log = settings.log,
            .shares_topology = settings.topology,
            .audits = getenv(AUDIT_VARIABLE) != NULL,
            .expects_plugin = is_named,
        });
    else
        client_start(&(struct client_options){
            .direct_get = settings.direct_get,
            .takes_topology = settings.topology,
            .trace = settings.trace,
        });
    hash_share_functions(&module);
    return PMIX_SUCCESS;
}

static void stop(void)
{
    if (is_server)
        server_stop();
    else
        client_stop();
}

/* A server's peers get hash's module: see server.c. */
static pmix_status_t assign_module(pmix_info_t info[], size_t count, int *bid)
{
    *bid = WINNING_BID;
    return !is_server && (count == 0 || asks_for_shmstore(info, count)) ? PMIX_SUCCESS
                                                                        : PMIX_ERR_TAKE_NEXT_OPTION;
}

static pmix_gds_base_module_t module = {
    .name = "shmstore",
    .init = start,
    .finalize = stop,
    .assign_module = assign_module,
};

__attribute__((visibility("default")))
const struct build BUILD_SYMBOL = {prepare, &module, &view_functions};
