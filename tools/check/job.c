/* The tiny job: a server with one rank, or only the rank where a launcher has the server.
 * It avoids PMIx's macros, some of which call functions that an older libpmix lacks. */
#include "tools/check/job.h"

#include <errno.h>
#include <limits.h>
#include <pmix.h>
#include <pmix_server.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "adapter/selection.h"
#include "common/text.h"
#include "tools/child.h"
#include "tools/commands.h"

#define NSPACE "shmstore-check"
#define STATE_KEY "shmstore.check"

static _Noreturn void fail(const char *what, const char *how)
{
    printf(JOB_LINE_FAILED "%s %s\n", what, how);
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

static void must(pmix_status_t status, const char *call)
{
    if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
        fail(call, text_format("returned %s", PMIx_Error_string(status)));
}

static pmix_status_t complete_fence(const pmix_proc_t procs[], size_t proc_count,
                                    const pmix_info_t info[], size_t info_count, char *data,
                                    size_t size, pmix_modex_cbfunc_t done, void *context)
{
    (void)procs, (void)proc_count, (void)info, (void)info_count;
    done(PMIX_SUCCESS, data, size, context, free, data);
    return PMIX_SUCCESS;
}

static void start_server(char *folder)
{
    static pmix_server_module_t module = {.fence_nb = complete_fence};
    pmix_info_t info[] = {
        {PMIX_SERVER_TMPDIR, .value = {PMIX_STRING, .data.string = folder}},
        {PMIX_SYSTEM_TMPDIR, .value = {PMIX_STRING, .data.string = folder}},
    };
    must(PMIx_server_init(&module, info, sizeof(info) / sizeof(*info)), "PMIx_server_init");
}

static void register_job(const pmix_proc_t *rank)
{
    char host[HOST_NAME_MAX + 1] = "", *nodes, *ranks;
    gethostname(host, HOST_NAME_MAX);
    must(PMIx_generate_regex(host, &nodes), "PMIx_generate_regex");
    must(PMIx_generate_ppn("0", &ranks), "PMIx_generate_ppn");
    pmix_info_t info[6] = {
        {PMIX_JOB_SIZE, .value = {PMIX_UINT32, .data.uint32 = 1}},
        {PMIX_UNIV_SIZE, .value = {PMIX_UINT32, .data.uint32 = 1}},
        {PMIX_LOCAL_SIZE, .value = {PMIX_UINT32, .data.uint32 = 1}},
        {PMIX_LOCAL_PEERS, .value = {PMIX_STRING, .data.string = "0"}},
    };
    PMIx_Info_load(&info[4], PMIX_NODE_MAP, nodes, PMIX_REGEX);
    PMIx_Info_load(&info[5], PMIX_PROC_MAP, ranks, PMIX_REGEX);
    must(PMIx_server_register_nspace(rank->nspace, 1, info, sizeof(info) / sizeof(*info), NULL,
                                     NULL),
         "PMIx_server_register_nspace");
    must(PMIx_server_register_client(rank, geteuid(), getegid(), NULL, NULL, NULL),
         "PMIx_server_register_client");
}

static void run_rank(const pmix_proc_t *rank)
{
    char **environment = text_copy_list(environ);
    char *arguments[] = {"shmstore", "check-rank", "alone", NULL};
    must(PMIx_server_setup_fork(rank, &environment), "PMIx_server_setup_fork");
    int status;
    int error = posix_spawn(NULL, "/proc/self/exe", NULL, NULL, arguments, environment);
    if (error || wait(&status) < 0)
        fail("the rank cannot be started:", strerror(error ? error : errno));
    if (status != 0)
        fail("the rank", child_ending(status));
    for (char **variable = environment; *variable; variable++)
        free(*variable);
    free(environment);
}

int command_check_server(const struct invocation *invocation)
{
    const pmix_proc_t rank = {NSPACE, 0};
    start_server(invocation->operands[0]);
    register_job(&rank);
    run_rank(&rank);
    must(PMIx_server_finalize(), "PMIx_server_finalize");
    return EXIT_SUCCESS;
}

static bool maps_segment(void)
{
    char line[8192];
    bool found = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps)
        fail("/proc/self/maps", "cannot be read");
    while (!found && fgets(line, sizeof(line), maps))
        found = strstr(line, "memfd:shmstore") != NULL;
    fclose(maps);
    return found;
}

static bool has_state(const pmix_proc_t *proc, const char *state)
{
    pmix_value_t *value;
    must(PMIx_Get(proc, STATE_KEY, NULL, 0, &value), "PMIx_Get");
    bool same = value->type == PMIX_STRING && strcmp(value->data.string, state) == 0;
    if (value->type == PMIX_STRING)
        free(value->data.string);
    free(value);
    return same;
}

/* Ranks compare their states, so that a thousand in the same one make one report. */
static void exchange_state(pmix_proc_t proc, char *state)
{
    const pmix_info_t collect = {PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
    must(PMIx_Put(PMIX_GLOBAL, STATE_KEY, &(pmix_value_t){PMIX_STRING, .data.string = state}),
         "PMIx_Put");
    must(PMIx_Commit(), "PMIx_Commit");
    must(PMIx_Fence(NULL, 0, &collect, 1), "PMIx_Fence");

    pmix_value_t *size;
    pmix_proc_t job = proc;
    job.rank = PMIX_RANK_WILDCARD;
    must(PMIx_Get(&job, PMIX_JOB_SIZE, NULL, 0, &size), "PMIx_Get");
    free(size);
    if (!has_state(&proc, state))
        fail("PMIx_Get", "returned another value than was put");
    if (proc.rank-- > 0 && has_state(&proc, state))
        puts(JOB_LINE_ALIKE);
}

int command_check_rank(const struct invocation *invocation)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* The plugin then prints the count of its gets, and the cause of a fallback. */
    setenv("PMIX_MCA_gds_shmstore_verbose", "1", true);
    if (offered_address())
        puts(JOB_LINE_OFFERED);

    pmix_proc_t self;
    must(PMIx_Init(&self, NULL, 0), "PMIx_Init");
    bool attached = maps_segment();
    if (attached)
        puts(JOB_LINE_ATTACHED);
    char *state = text_format("%s %d", invocation->operands[0], attached);
    exchange_state(self, state);
    free(state);
    must(PMIx_Fence(NULL, 0, NULL, 0), "PMIx_Fence");
    must(PMIx_Finalize(NULL, 0), "PMIx_Finalize");
    puts(JOB_LINE_DONE);
    return EXIT_SUCCESS;
}
