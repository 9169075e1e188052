#include "tests/gate/host.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/host/job.h"
#include "tests/host/segment.h"
#include "tests/host/server.h"

enum {
    RANKS_END = 100 /* of the socket on which a rank says that it has connected, and waits */
};

static char **arguments;
static int hosts_end;
static pmix_rank_t started_ranks;

bool variant_is(const char *name)
{
    return strcmp(arguments[2], name) == 0;
}

bool variant_has(const char *word)
{
    for (char **further = arguments + 3; *further != NULL; further++)
        if (strcmp(*further, word) == 0)
            return true;
    return false;
}

bool is_host(void)
{
    return getenv("PMIX_RANK") == NULL;
}

pmix_info_t array_of(const char *key, const pmix_info_t infos[], size_t count)
{
    pmix_info_t info = {0};
    MUST(PMIx_Info_load(&info, key, &(pmix_data_array_t){PMIX_INFO, count, (void *)infos},
                        PMIX_DATA_ARRAY));
    return info;
}

static pmix_info_t map_of(const char *key, uint32_t first_node, uint32_t nodes)
{
    bool of_nodes = strcmp(key, PMIX_NODE_MAP) == 0;
    char *list, *map;
    size_t size;
    FILE *text = must_have(open_memstream(&list, &size));
    for (uint32_t i = 0; i < nodes; i++)
        if (of_nodes)
            fprintf(text, "%s" NODE_NAME, i != 0 ? "," : "", first_node + i);
        else
            fprintf(text, "%s%u,%u", i != 0 ? ";" : "", 2 * i, 2 * i + 1);
    fclose(text);
    MUST((of_nodes ? PMIx_generate_regex : PMIx_generate_ppn)(list, &map));
    pmix_info_t info = {0};
    MUST(PMIx_Info_load(&info, key, map, PMIX_REGEX));
    free(map);
    free(list);
    return info;
}

void register_job(const char *nspace, uint32_t first_node, uint32_t nodes, const pmix_info_t info[],
                  size_t count)
{
    pmix_info_t *all = must_have(calloc(count + 3, sizeof *all));
    for (size_t i = 0; i < count; i++)
        all[i] = info[i];
    all[count] = info_of(PMIX_JOB_SIZE, NUMBER(LOCAL_RANKS * nodes));
    all[count + 1] = map_of(PMIX_NODE_MAP, first_node, nodes);
    all[count + 2] = map_of(PMIX_PROC_MAP, first_node, nodes);
    pmix_nspace_t name;
    PMIX_LOAD_NSPACE(name, nspace);
    MUST(PMIx_server_register_nspace(name, first_node == 0 ? LOCAL_RANKS : 0, all, count + 3, NULL,
                                     NULL));
    free(all);
}

void register_again(const pmix_info_t info[], size_t count)
{
    MUST(PMIx_server_register_nspace((pmix_nspace_t){JOB}, LOCAL_RANKS, (pmix_info_t *)info, count,
                                     NULL, NULL));
}

void store(pmix_rank_t rank, pmix_info_t info)
{
    MUST(PMIx_Store_internal(&(pmix_proc_t){JOB, rank}, info.key, &info.value));
}

void start_early_rank(void)
{
    struct job job = {JOB, .uid = geteuid(), .gid = getegid()};
    for (pmix_rank_t rank = 0; started_ranks == 0 && rank < LOCAL_RANKS; rank++)
        job_register_rank(&job, rank);
    job_start_rank(&job, started_ranks++, arguments);
    char byte;
    if (read(hosts_end, &byte, 1) != 1)
        err(1, "waiting for a rank");
}

void check_in_ranks(void)
{
    while (started_ranks < LOCAL_RANKS)
        start_early_rank();
    close(hosts_end);
    for (int status; wait(&status) > 0;)
        if (exit_code_of(status, "a rank") != 0)
            exit(1);
}

static bool is_same(const pmix_value_t *value, const pmix_value_t *expected)
{
    if (value->type != expected->type)
        return false;
    if (value->type == PMIX_STRING)
        return strcmp(value->data.string, expected->data.string) == 0;
    if (value->type == PMIX_UINT16)
        return value->data.uint16 == expected->data.uint16;
    return value->type == PMIX_DOUBLE ? value->data.dval == expected->data.dval
                                      : value->data.uint32 == expected->data.uint32;
}

void expect(pmix_rank_t rank, const char *key, const pmix_info_t directives[], size_t count,
            pmix_value_t expected)
{
    const char *who = is_host() ? "the host" : "a rank";
    pmix_info_t all[4] = {info_of(PMIX_OPTIONAL, FLAG)};
    for (size_t i = 0; i < count; i++)
        all[i + 1] = directives[i];
    pmix_value_t *value;
    pmix_status_t status = PMIx_Get(&(pmix_proc_t){JOB, rank}, key, all, count + 1, &value);
    if (status != PMIX_SUCCESS || value == NULL)
        errx(1, "%s got %s for %s", who, PMIx_Error_string(status), key);
    if (!is_same(value, &expected))
        errx(1, "%s got %.80s for %s, not %.80s", who, PMIx_Value_string(value), key,
             PMIx_Value_string(&expected));
    PMIX_VALUE_RELEASE(value);
}

void expect_of_node(pmix_info_t node, const char *key, pmix_value_t expected)
{
    expect(PMIX_RANK_WILDCARD, key, INFOS(info_of(PMIX_NODE_INFO, FLAG), node), expected);
}

static void run_rank(const struct test_case *test)
{
    pmix_proc_t self;
    char byte = 0;
    pmix_status_t status = PMIx_Init(&self, NULL, 0);
    if (write(RANKS_END, &byte, 1) != 1 || read(RANKS_END, &byte, 1) != 0)
        err(1, "waiting for the host");
    MUST(status);
    test->check();
    printf("rank %u is right, and uses %s\n", self.rank, maps_a_segment() ? "a segment" : "hash");
    MUST(PMIx_Finalize(NULL, 0));
}

static void run_host(const struct test_case *test)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        dup2(ends[1], RANKS_END) < 0)
        err(1, "socketpair");
    hosts_end = ends[0];
    server_start(0, must_have(getcwd(NULL, 0)), NULL);
    test->host();
    MUST(PMIx_server_finalize());
}

int main(int argc, char **argv)
{
    static const struct test_case *const cases[] = {
        &overflow_case, &session_case, &node_ids_case,   &arrays_case, &empty_case,
        &audit_case,    &cost_case,    &odd_arrays_case, &heap_case,   &names_case};
    arguments = argv;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; argc > 2 && i < COUNT(cases); i++) {
        if (strcmp(argv[1], cases[i]->name) == 0) {
            (is_host() ? run_host : run_rank)(cases[i]);
            return 0;
        }
    }
    errx(2, "usage: host CASE VARIANT [WORD...]");
}
