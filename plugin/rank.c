/* The entry point of the rank side: the loader has it prepare, and libpmix then starts its module.
 */
#include "adapter/message.h"
#include "adapter/rank/fit.h"
#include "adapter/rank/module.h"
#include "adapter/selection.h"
#include "client_glue/client.h"
#include "client_glue/views.h"
#include "loader/interface.h"
#include "plugin/parameters.h"

static struct settings settings;
static struct gds_module module;

/* What concerns all ranks alike is said by the first alone. */
static bool is_first_rank(void)
{
    return strcmp(getenv("PMIX_RANK") ?: "", "0") == 0;
}

static void explain_missing_server(const struct side_request *request)
{
    /* A server that may lack a build has said so itself, if it was meant to use shmstore. */
    bool same_release =
        parse_release(getenv("PMIX_VERSION") ?: "").number == request->release.number;
    (request->named && same_release && request->build_fits && is_first_rank() ? say
                                                                              : say_if_verbose)(
        "job %s: no rank has a segment: the server does not run shmstore; "
        "run 'shmstore enable' on every node (or under Slurm, set PMIxEnv in mpi.conf)",
        getenv("PMIX_NAMESPACE"));
}

static enum side_reply prepare(const struct side_request *request, const char **cause)
{
    *cause = fit_libpmix(request->release);
    if (*cause != NULL)
        return SIDE_DOES_NOT_FIT;
    if (is_server())
        return SIDE_IS_THE_OTHER;
    if (is_tool())
        return SIDE_NOT_NEEDED; /* tools ask their server, as under hash */

    settings = read_settings(request->parameter);
    set_message_level(settings.quiet, settings.verbose || settings.trace || gds_is_verbose());
    if (!started_as_rank()) {
        say_if_verbose("this process " MESSAGE_NO_SEGMENT ": no server has started this process");
        return SIDE_NOT_NEEDED;
    }
    if (offered_address() == NULL) {
        explain_missing_server(request);
        return SIDE_NOT_NEEDED;
    }
    *cause = fit_store(request->release);
    if (*cause != NULL)
        return SIDE_DOES_NOT_FIT;
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        if (!parameters[i].for_server && is_first_rank())
            report_bad_setting(parameters[i].name, request->parameter);
    if (registration_obstacle() != NULL) /* nobody sees slurmstepd's line */
        say_if_verbose(MESSAGE_THROUGH_HASH, getenv("PMIX_NAMESPACE"), registration_obstacle());
    /* Before libpmix opens its stores, so that a rank without a segment still has them all. */
    return client_attach() ? SIDE_TAKES_PART : SIDE_NOT_NEEDED;
}

static pmix_status_t start(pmix_info_t info[], size_t count)
{
    (void)info, (void)count;
    if (hash_module() == NULL)
        return PMIX_ERR_TAKE_NEXT_OPTION;
    client_start(&(struct client_options){
        .direct_get = settings.direct_get,
        .takes_topology = settings.topology,
        .trace = settings.trace,
    });
    hash_share_functions(&module);
    return PMIX_SUCCESS;
}

static pmix_status_t assign_module(pmix_info_t info[], size_t count, int *bid)
{
    *bid = WINNING_BID;
    return count == 0 || asks_for_shmstore(info, count) ? PMIX_SUCCESS : PMIX_ERR_TAKE_NEXT_OPTION;
}

static struct gds_module module = {
    .name = "shmstore",
    .init = start,
    .finalize = client_stop,
    .assign_module = assign_module,
};

__attribute__((visibility("default")))
const struct side SIDE_SYMBOL = {prepare, &module, &view_functions};
