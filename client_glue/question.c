#include "client_glue/question.h"

#include "adapter/codec.h"

static bool name_realm(struct question *question, enum realm realm, const pmix_info_t *info)
{
    bool first = question->realm == REALM_JOB;
    question->realm = realm;
    return first && is_set(info);
}

static bool select_member(struct question *question, enum realm realm)
{
    bool first = question->selected == REALM_JOB;
    question->selected = realm;
    return first;
}

static bool select_by_id(struct question *question, enum realm realm, const pmix_value_t *id)
{
    struct ds_bytes bytes = {&id->data, sizeof(uint32_t), id->type};
    return select_member(question, realm) && decode_number(bytes, &question->id);
}

bool read_qualifier(struct question *question, const pmix_info_t *info)
{
    if (HAS_KEY(info, PMIX_IMMEDIATE) || HAS_KEY(info, PMIX_TIMEOUT))
        return true; /* they matter only once the server is asked */
    if (HAS_KEY(info, PMIX_OPTIONAL)) {
        question->optional = false;
        return info->value.type == PMIX_BOOL;
    }
    if (HAS_KEY(info, PMIX_NODE_INFO))
        return name_realm(question, REALM_NODE, info);
    if (HAS_KEY(info, PMIX_APP_INFO))
        return name_realm(question, REALM_APP, info);
    if (HAS_KEY(info, PMIX_SESSION_INFO))
        return name_realm(question, REALM_SESSION, info);
    if (HAS_KEY(info, PMIX_NODEID))
        return select_by_id(question, REALM_NODE, &info->value) && question->id != NO_ID;
    if (HAS_KEY(info, PMIX_APPNUM))
        return select_by_id(question, REALM_APP, &info->value) && question->id != NO_ID;
    if (HAS_KEY(info, PMIX_SESSION_ID))
        return select_by_id(question, REALM_SESSION, &info->value);
    if (!HAS_KEY(info, PMIX_HOSTNAME) || info->value.type != PMIX_STRING)
        return false;
    question->hostname = info->value.data.string;
    return select_member(question, REALM_NODE) && question->hostname != NULL;
}
