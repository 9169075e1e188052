#include "tests/direct/gets.h"

#include <stdio.h>

static const pmix_info_t optional[] = {{.key = PMIX_OPTIONAL, .value = {PMIX_BOOL, {.flag = 1}}}};
static const pmix_info_t of_session[] = {{.key = PMIX_SESSION_INFO}};
static const pmix_info_t of_app[] = {{.key = PMIX_APP_INFO}};
static const pmix_info_t of_node1[] = {
    {.key = PMIX_NODE_INFO}, {.key = PMIX_HOSTNAME, .value = {PMIX_STRING, {.string = "node1"}}}};

#ifdef POINTER_IN
__attribute__((section(POINTER_IN))) static __typeof__(PMIx_Get) *volatile stored_get = PMIx_Get;
#endif

struct get {
    const char *key;
    const char *expected;
    const pmix_info_t *info;
    size_t count;
};

static bool answers(pmix_proc_t proc, pmix_rank_t rank, const struct get *get)
{
    pmix_value_t *value;
    char text[64] = "missing";
    proc.rank = rank;
#ifdef THROUGH_POINTER
    __typeof__(PMIx_Get) *volatile call = PMIx_Get;
    pmix_status_t status = call(&proc, get->key, get->info, get->count, &value);
#elif defined(POINTER_IN)
    pmix_status_t status = stored_get(&proc, get->key, get->info, get->count, &value);
#else
    pmix_status_t status = PMIx_Get(&proc, get->key, get->info, get->count, &value);
#endif
    if (status == PMIX_SUCCESS) {
        if (value->type == PMIX_STRING)
            snprintf(text, sizeof(text), "%s", value->data.string);
        else
            snprintf(text, sizeof(text), "%u", value->data.uint32);
        PMIX_VALUE_RELEASE(value);
    }
    /* From PMIx 6.1 on, a node's missing key has a status of its own. */
    bool missing = status == PMIX_ERR_NOT_FOUND || status == PMIX_ERR_DATA_VALUE_NOT_FOUND;
    return (status == PMIX_SUCCESS || missing) && strcmp(text, get->expected) == 0;
}

const char *run_gets(const pmix_proc_t *self)
{
    static const struct get of_job[] = {
        {PMIX_JOB_SIZE, "4", NULL, 0},
        {PMIX_LOCAL_SIZE, "2", NULL, 0},
        {PMIX_APP_SIZE, "4", NULL, 0},
        {PMIX_UNIV_SIZE, "8", NULL, 0},
        {"host.node", "node 1", of_node1, 2},
        {"host.app", "app 0", of_app, 1},
        {"host.session", "session 7", of_session, 1},
        {"absent", "missing", optional, 1},
        {PMIX_FABRIC_DEVICE_NAME, "missing", optional, 1},
    };
    for (size_t i = 0; i < sizeof(of_job) / sizeof(*of_job); i++)
        if (!answers(*self, PMIX_RANK_WILDCARD, &of_job[i]))
            return of_job[i].key;

    for (pmix_rank_t rank = 0; rank < RANKS; rank++) {
        const struct get of_rank[] = {
            {"number", (char[]){'0' + rank, '\0'}, NULL, 0},
            {PMIX_HOSTNAME, rank < RANKS_PER_NODE ? "node0" : "node1", NULL, 0},
            {"secret", "7", NULL, 0},
            {"absent", "missing", optional, 1},
        };
        for (size_t i = 0; i < sizeof(of_rank) / sizeof(*of_rank); i++)
            if (!answers(*self, rank, &of_rank[i]))
                return of_rank[i].key;
    }
    return NULL;
}
