#include "adapter/rank/fit.h"

#include "adapter/codec.h"
#include "adapter/libraries.h"
#include "adapter/rank/events.h"
#include "adapter/rank/private.h"
#include "adapter/rank/trial.h"

enum {
    PEER_IS_SERVER = 2,
    PEER_IS_TOOL = 4,
};

static bool has_sizes(void)
{
    return pmix_object_t_class.size == layout->object &&
           pmix_list_item_t_class.size == item_size() &&
           pmix_list_t_class.size == layout->object + item_size() + sizeof(size_t) &&
           pmix_kval_t_class.size == item_size() + sizeof(struct pair) &&
           pmix_buffer_t_class.size == layout->object + sizeof(struct contents) &&
           pmix_namespace_t_class.size == layout->nspace &&
           (!GET_USES_FREED_REQUEST || pmix_cb_t_class.size == layout->callback) &&
           symbol_size(pmix_globals) == layout->globals;
}

/* libpmix has made these by the time that it opens its stores. */
static bool has_objects(void)
{
    return class_of(gds_components()) == &pmix_list_t_class &&
           class_of(pmix_bfrops_globals) == &pmix_list_t_class && own_peer() != NULL &&
           class_of(own_peer()) == &pmix_peer_t_class && nspace_of_peer(own_peer()) != NULL &&
           class_of(nspace_of_peer(own_peer())) == &pmix_namespace_t_class;
}

const char *fit_libpmix(struct release release)
{
    libpmix_release = release.number;
    layout = layout_of(release.number);
    if (layout == NULL)
        return "this version of shmstore does not know that series";
    if (!has_sizes() || !has_objects())
        return "its private structs are not those of that release, as with --enable-debug";
    const char *appnum = pmix_globals + layout->appnum;
    globals =
        (struct globals){&FIELD(const char *, pmix_globals, layout->hostname),
                         &FIELD(uint32_t, appnum, 0), &FIELD(uint32_t, appnum, NODEID_AFTER_APPNUM),
                         &FIELD(uint32_t, appnum, SESSIONID_AFTER_APPNUM)};
    return NULL;
}

/* A snapshot may be from before or after the change that its release is known for. */
static bool is_known(struct release release)
{
    bool starts_change =
        release.number == layout->first || release.number == FIRST_RELEASE_WITH_PEER_IN_FETCH;
    return release.number <= layout->last && !(release.is_snapshot && starts_change);
}

const char *fit_store(struct release release)
{
    if (!find_libevent())
        return "it does not use libevent";
    if (!find_packer(COMMON_PACKER, &(struct packer){0}))
        return "it lacks the packer v3";
    return is_known(release) || passes_trial() ? NULL : "its hash store has failed a trial";
}

static uint32_t peer_type(void)
{
    return FIELD(uint32_t, own_peer(), layout->object + PEER_TYPE_AFTER_OBJECT);
}

bool is_server(void)
{
    return peer_type() & PEER_IS_SERVER;
}

bool is_tool(void)
{
    return peer_type() & PEER_IS_TOOL;
}

bool gds_is_verbose(void)
{
    return FIELD(int, pmix_gds_base_framework, FRAMEWORK_VERBOSE) > 0;
}
