#include "client_glue/request.h"

#include "adapter/codec.h"

static bool name_realm(struct request *request, enum realm realm, const pmix_info_t *info)
{
    bool first = request->realm == REALM_JOB;
    request->realm = realm;
    return first && is_set(info);
}

static bool select_member(struct request *request, enum realm realm)
{
    bool first = request->selected == REALM_JOB;
    request->selected = realm;
    return first;
}

static bool select_by_id(struct request *request, enum realm realm, const pmix_value_t *id)
{
    uint32_t former = request->selected == realm ? request->id : NO_ID;
    bool first = select_member(request, realm);
    /* PMIx_Get repeats the caller's app or session number when it fetches. */
    return number_in(id, &request->id) && (first || (former != NO_ID && former == request->id));
}

bool read_directive(struct request *request, const pmix_info_t *info)
{
    if (is_qualifier(info)) {
        request->qualified = true;
        /* libpmix acts on other reserved keys, flag or no flag. */
        return !key_is_reserved(info->key) || HAS_KEY(info, PMIX_GROUP_CONTEXT_ID);
    }
    if (HAS_KEY(info, PMIX_IMMEDIATE) || HAS_KEY(info, PMIX_TIMEOUT))
        return true; /* they matter only once the server is asked */
    if (HAS_KEY(info, PMIX_OPTIONAL)) {
        request->optional = false;
        return info->value.type == PMIX_BOOL;
    }
    if (HAS_KEY(info, PMIX_GET_POINTER_VALUES))
        return true; /* every release allocates a stored value all the same */
    if (HAS_KEY(info, PMIX_GET_STATIC_VALUES)) {
        request->is_static = is_set(info);
        return request->is_static;
    }
    if (HAS_KEY(info, PMIX_DATA_SCOPE)) {
        request->scope = info->value.data.scope;
        return info->value.type == PMIX_SCOPE;
    }
    if (HAS_KEY(info, PMIX_NODE_INFO))
        return name_realm(request, REALM_NODE, info);
    if (HAS_KEY(info, PMIX_APP_INFO))
        return name_realm(request, REALM_APP, info);
    if (HAS_KEY(info, PMIX_SESSION_INFO))
        return name_realm(request, REALM_SESSION, info);
    if (HAS_KEY(info, PMIX_NODEID))
        return select_by_id(request, REALM_NODE, &info->value) && request->id != NO_ID;
    if (HAS_KEY(info, PMIX_APPNUM))
        return select_by_id(request, REALM_APP, &info->value) && request->id != NO_ID;
    if (HAS_KEY(info, PMIX_SESSION_ID))
        return select_by_id(request, REALM_SESSION, &info->value);
    if (!HAS_KEY(info, PMIX_HOSTNAME) || info->value.type != PMIX_STRING)
        return false;
    request->hostname = info->value.data.string;
    return select_member(request, REALM_NODE) && request->hostname != NULL;
}
