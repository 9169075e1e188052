#include "tests/differential/host_requests.h"

#include <string.h>

#include "tests/differential/describe.h"
#include "tests/differential/turns.h"
#include "tests/host/must.h"
#include "tests/host/requests.h"

pmix_info_t host_value(pmix_rank_t rank, const char *key, pmix_scope_t scope, pmix_value_t value)
{
    pmix_proc_t owner = proc_of(PARENT, rank);
    begin_write("host", &owner, key, scope, &value);
    end_line(PMIX_SUCCESS);
    return info_of(key, value);
}

pmix_info_t member_value(const char *member, const char *key, pmix_value_t value)
{
    begin_line("realm");
    fprintf(scenario.transcript, "\t%s", member);
    describe_key(key);
    describe_value(&value);
    fputc('\n', scenario.transcript);
    return info_of(key, value);
}

void tell_host(pmix_info_t directives[], size_t count)
{
    pmix_info_t *results = NULL;
    size_t result_count = 0;
    record_call("request", PMIx_Job_control(NULL, 0, directives, count, &results, &result_count));
    if (results)
        PMIX_INFO_FREE(results, result_count);
    values_forget();
}

void store_on_host(pmix_rank_t rank, pmix_info_t info)
{
    pmix_proc_t owner = proc_of(PARENT, rank);
    pmix_info_t directives[] = {
        info_of(LAUNCH_STORE, (pmix_value_t){PMIX_PROC, .data.proc = &owner}), info};
    tell_host(directives, COUNT(directives));
}

static void record_part(const char *nspace, const char *kind, const pmix_info_t infos[],
                        size_t count)
{
    begin_line("register");
    fprintf(scenario.transcript, "\t%s\t%s", nspace, kind);
    for (size_t i = 0; i < count; i++) {
        describe_key(infos[i].key);
        describe_value(&infos[i].value);
    }
    fputc('\n', scenario.transcript);
}

/* What the maps state: the node of each rank. */
static void record_maps(const char *nspace)
{
    enum role role = strcmp(nspace, PARENT_NSPACE) == 0 ? PARENT : CHILD;
    begin_line("maps");
    fprintf(scenario.transcript, "\t%s", nspace);
    for (pmix_rank_t rank = 0; rank < process_count(role); rank++)
        fprintf(scenario.transcript, "\t%u", node_of(role, rank));
    fputc('\n', scenario.transcript);
}

/* The server adds this key once a rank has connected. Before PMIx 7 it holds the rank's release. */
static void record_packer(const char *nspace)
{
    unsigned release = scenario.rank_release;
    char *packer = release >= 0x60100   ? "v61"
                   : release >= 0x60000 ? "v51"
                   : release >= 0x40100 ? "v41"
                   : release >= 0x40000 ? "v4"
                                        : "v3";
    const char *text = strpbrk(getenv("RANKS_PMIX") ?: PMIx_Get_version(), "0123456789");
    char *version = strndupa(text, strcspn(text, " "));
    pmix_value_t name = {PMIX_STRING,
                         .data.string = scenario.server_release < 0x70000 ? version : packer};
    record_part(nspace, "lone", (pmix_info_t[]){info_of(PMIX_BFROPS_MODULE, name)}, 1);
}

static void record_registration(const pmix_data_array_t *report)
{
    const pmix_info_t *infos = report->array;
    const char *nspace = infos->value.data.string;
    for (const pmix_info_t *info = infos + 1; info < infos + report->size; info++) {
        const pmix_value_t *value = &info->value;
        if (value->type == PMIX_DATA_ARRAY && value->data.darray->type == PMIX_INFO)
            record_part(nspace, info->key, value->data.darray->array, value->data.darray->size);
        else
            record_part(nspace, "lone", info, 1);
    }
    record_packer(nspace);
    record_maps(nspace);
}

void record_registrations(void)
{
    for (bool has_news = true; has_news;) {
        pmix_info_t request = info_of(LAUNCH_REPORT, flag_value(true)), *results = NULL;
        size_t count = 0;
        MUST(PMIx_Job_control(NULL, 0, &request, 1, &results, &count));
        has_news = count > 0 && results->value.type == PMIX_DATA_ARRAY;
        if (has_news)
            record_registration(results->value.data.darray);
        if (results)
            PMIX_INFO_FREE(results, count);
    }
}
