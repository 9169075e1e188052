/* The entry point: libpmix loads the component, has it register its parameters, asks it for a
 * module and starts that. */
#include "adapter/hash.h"
#include "adapter/message.h"
#include "adapter/release.h"
#include "adapter/selection.h"
#include "client_glue/client.h"
#include "client_glue/views.h"
#include "plugin/parameters.h"
#include "server_glue/server.h"

static const uint64_t ring_from[] = {
    [RING_OFF] = 0,
    [RING_ON] = 1 << 20,    /* a smaller segment is done before a ring is set up */
    [RING_AUTO] = 16 << 20, /* below this, no gain can be measured: see docs/benchmarks.md */
};

struct exported {
    union {
        pmix_mca_base_component_t base;
        pmix_gds_base_component_t component;
        char room[VIEW_FUNCTIONS_OFFSET];
    };
    const struct view_functions *views;
};

static_assert(offsetof(struct exported, views) == VIEW_FUNCTIONS_OFFSET, "libshmstore looks here");

__attribute__((visibility("default"))) extern struct exported pmix_mca_gds_shmstore_component;

static char *texts[PARAMETER_COUNT];
static bool is_server;
static pmix_gds_base_module_t module;

/* All are strings to libpmix, whose own parsers are stricter than users are. */
static int register_parameters(void)
{
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        texts[i] = (char *)parameters[i].fallback;
        pmix_mca_base_component_var_register(&pmix_mca_gds_shmstore_component.base,
                                             parameters[i].name, parameters[i].help,
                                             PMIX_MCA_BASE_VAR_TYPE_STRING, &texts[i]);
    }
    return PMIX_SUCCESS;
}

static struct settings read_settings(void)
{
    struct settings settings;
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        const struct parameter *parameter = &parameters[i];
        parameter->parse(parameter->fallback, &settings);
        if (parameter->for_server == is_server && texts[i] != NULL && *texts[i] != '\0' &&
            !parameter->parse(texts[i], &settings))
            say("PMIX_MCA_gds_shmstore_%s is '%.64s', but must be %s; using %s", parameter->name,
                texts[i], parameter->expected, parameter->fallback);
    }
    return settings;
}

static pmix_status_t start(pmix_info_t info[], size_t count)
{
    if (!hash_is_selected() && hash_activate(info, count) != PMIX_SUCCESS)
        return PMIX_ERR_INIT;
    is_server = PMIX_PEER_IS_SERVER(pmix_globals.mypeer);
    if (!is_server && PMIX_PEER_IS_TOOL(pmix_globals.mypeer))
        return PMIX_ERR_TAKE_NEXT_OPTION; /* tools ask their server, as under hash */

    struct settings settings = read_settings();
    if (is_server)
        server_start(&(struct server_options){
            .numa = settings.numa,
            .replica_budget = settings.replica_budget,
            .max_size = settings.max_size,
            .ring_from = ring_from[settings.io_uring],
        });
    else if (!client_start(settings.direct_get))
        return PMIX_ERR_TAKE_NEXT_OPTION;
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

static int query(pmix_mca_base_module_t **offered, int *priority)
{
    *offered = NULL;
    *priority = WINNING_BID;
    if (!shmstore_is_selected())
        return PMIX_ERR_NOT_AVAILABLE;

    struct ds_error mismatch;
    if (release_matches(&mismatch)) {
        *offered = (pmix_mca_base_module_t *)&module;
    } else {
        say("using hash: %s", mismatch.text);
        if (!hash_is_selected())
            *offered = (pmix_mca_base_module_t *)hash_module();
    }
    return *offered != NULL ? PMIX_SUCCESS : PMIX_ERR_NOT_AVAILABLE;
}

struct exported pmix_mca_gds_shmstore_component = {
    .base = {LIBPMIX_COMPONENT_STAMP, .pmix_mca_component_name = "shmstore",
             PMIX_MCA_BASE_MAKE_VERSION(component, SHMSTORE_MAJOR, SHMSTORE_MINOR, SHMSTORE_PATCH),
             .pmix_mca_query_component = query,
             .pmix_mca_register_component_params = register_parameters},
    .views = &view_functions,
};

__attribute__((constructor)) static void on_load(void)
{
    release_adopt_interface(&pmix_mca_gds_shmstore_component.base);
}
