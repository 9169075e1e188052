/* The entry point of a server's build: the loader has it prepare, and libpmix then starts its
 * module. */
#include "adapter/libpmix.h"

#include "adapter/build_match.h"
#include "adapter/message.h"
#include "adapter/names.h"
#include "adapter/selection.h"
#include "adapter/server_hash.h"
#include "loader/interface.h"
#include "plugin/parameters.h"
#include "server_glue/server.h"

static const uint64_t ring_from[] = {
    [RING_OFF] = 0,
    [RING_ON] = 1 << 20,    /* a smaller segment is done before a ring is set up */
    [RING_AUTO] = 16 << 20, /* below this, no gain can be measured */
};

static struct settings settings;
static const struct job_log *job_log;
static bool is_named;
static pmix_gds_base_module_t module;

static enum side_reply prepare(const struct side_request *request, const char **cause)
{
    static struct ds_error mismatch;
    *cause = mismatch.text;
    if (!build_matches(request->release.number, &mismatch))
        return SIDE_DOES_NOT_FIT;
    const pmix_peer_t *self = pmix_globals.mypeer;
    if (self == NULL || !PMIX_PEER_IS_SERVER(self))
        return SIDE_IS_THE_OTHER;

    is_named = request->named;
    job_log = request->log;
    settings = read_settings(request->parameter);
    set_message_level(settings.quiet,
                      settings.verbose || pmix_gds_base_framework.framework_verbose > 0);
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        if (parameters[i].for_server &&
            !(job_log->is_sites && strcmp(parameters[i].name, "log") == 0))
            report_bad_setting(parameters[i].name, request->parameter);
    return SIDE_TAKES_PART;
}

static pmix_status_t start(pmix_info_t info[], size_t count)
{
    if (hash_module() == NULL)
        return PMIX_ERR_TAKE_NEXT_OPTION;
    server_start(
        &(struct server_options){
            .numa = settings.numa,
            .replica_budget = settings.replica_budget,
            .max_size = settings.max_size,
            .ring_from = ring_from[settings.io_uring],
            .log = job_log,
            .shares_topology = settings.topology,
            .audits = getenv(AUDIT_VARIABLE) != NULL,
            .expects_plugin = is_named,
        },
        info, count);
    hash_share_functions(&module);
    return PMIX_SUCCESS;
}

/* A server's peers get hash's module: see server_glue/server.c. */
static pmix_status_t assign_module(pmix_info_t info[], size_t count, int *bid)
{
    (void)info, (void)count;
    *bid = WINNING_BID;
    return PMIX_ERR_TAKE_NEXT_OPTION;
}

static pmix_gds_base_module_t module = {
    .name = "shmstore",
    .init = start,
    .finalize = server_stop,
    .assign_module = assign_module,
};

__attribute__((visibility("default"))) const struct side SIDE_SYMBOL = {prepare, &module, NULL};
