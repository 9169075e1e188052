/* A server process's main thread: starts and reaps processes, and takes the hub's messages. */
#include <errno.h>
#include <limits.h>
#include <pmix_version.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/host/launch.h"
#include "tests/host/must.h"
#include "tests/host/server.h"

struct known_job {
    struct known_job *next;
    struct job job;
    bool is_reported;
};

struct child {
    struct child *next;
    pid_t pid;
    char name[PMIX_MAX_NSLEN + 32];
};

static const struct options *options;
static uint32_t node;
static int hub;
static struct known_job *_Atomic jobs; /* only grows, so the upcalls read it without a lock */
static struct child *children;
static unsigned spawns;

const struct options *node_options(void)
{
    return options;
}

uint32_t node_number(void)
{
    return node;
}

void node_send(struct message *message, const void *payload)
{
    message->from = node;
    link_send(hub, message, payload);
}

struct job *node_find_job(const char *nspace)
{
    for (struct known_job *known = jobs; known; known = known->next)
        if (strcmp(known->job.nspace, nspace) == 0)
            return &known->job;
    return NULL;
}

const struct job *node_take_unreported_job(void)
{
    struct known_job *oldest = NULL;
    for (struct known_job *known = jobs; known && !known->is_reported; known = known->next)
        oldest = known;
    if (!oldest)
        return NULL;
    oldest->is_reported = true;
    return &oldest->job;
}

static struct child *add_child(pid_t pid)
{
    struct child *child = must_have(malloc(sizeof *child));
    *child = (struct child){.next = children, .pid = pid};
    children = child;
    return child;
}

static void report_if_idle(void)
{
    if (!children)
        node_send(&(struct message){.type = MESSAGE_IDLE, .spawns = spawns}, NULL);
}

static void start_rank(const struct job *job, pmix_rank_t rank, char *const command[])
{
    struct child *child = add_child(job_start_rank(job, rank, command));
    snprintf(child->name, sizeof child->name, "rank %u of %s", rank, job->nspace);
}

/* Fences must wait for the right number of local ranks. */
static void register_local_size(const struct job *job)
{
    pmix_info_t no_data;
    PMIX_INFO_LOAD(&no_data, PMIX_REGISTER_NODATA, &(bool){true}, PMIX_BOOL);
    MUST(
        PMIx_server_register_nspace(job->nspace, job_ranks_on(job, node), &no_data, 1, NULL, NULL));
}

void node_move_rank(struct job *job, pmix_rank_t rank, uint32_t destination)
{
    uint32_t origin = job_node_of(job, rank);
    if (origin == destination)
        return;
    job->move = (__typeof__(job->move)){true, rank, destination};
    if (node == origin) {
        pmix_proc_t proc;
        PMIX_LOAD_PROCID(&proc, job->nspace, rank);
        PMIx_server_deregister_client(&proc, NULL, NULL);
        register_local_size(job);
    } else if (node == destination) {
        register_local_size(job);
        job_register_rank(job, rank);
        size_t count = 0;
        while (options->command[count])
            count++;
        char *command[count + 3];
        command[0] = "env";
        command[1] = "LAUNCH_RESTARTED=1";
        memcpy(command + 2, options->command, (count + 1) * sizeof *command);
        start_rank(job, rank, command);
    }
}

static void start_job(const struct job *job, char *const command[])
{
    struct known_job *known = must_have(malloc(sizeof *known));
    *known = (struct known_job){.next = jobs, .job = *job};
    jobs = known;

    job_register(job, node);
    FOR_EACH_RANK_ON(rank, job, node)
        start_rank(job, rank, command);
}

static void start_tool(void)
{
    char *const command[] = {"sh", "-c", options->tool, NULL};
    struct child *child = add_child(job_start_process(&options->job, command, environ));
    snprintf(child->name, sizeof child->name, "the tool on " NODE_NAME, node);
}

static void start_spawned_job(const struct message *spawn, char *words)
{
    char **command = must_have(calloc(spawn->size + 1, sizeof *command));
    size_t count = 0;
    for (size_t at = 0; at < spawn->size; at += strlen(words + at) + 1)
        command[count++] = words + at;
    start_job(&spawn->job, command);
    free(command);
    spawns++;
    report_if_idle();
}

static void reap_children(int signals)
{
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) < 0)
        err(1, "signalfd");
    for (struct child **place = &children; *place;) {
        struct child *child = *place;
        int status;
        if (waitpid(child->pid, &status, WNOHANG) <= 0) {
            place = &child->next;
            continue;
        }
        int code = exit_code_of(status, child->name);
        if (code != 0)
            node_send(&(struct message){.type = MESSAGE_FAILURE, .status = code}, NULL);
        *place = child->next;
        free(child);
        report_if_idle();
    }
}

/* False when it is time to quit. */
static bool take_message(void)
{
    struct message message;
    char *payload;
    if (!link_receive(hub, &message, &payload)) {
        kill(0, SIGKILL); /* the hub was killed: take the ranks along */
        return false;
    }
    if (message.type == MESSAGE_SPAWN)
        start_spawned_job(&message, payload);
    if (message.type == MESSAGE_MODEX_REQUEST)
        upcalls_serve_modex(&message);
    if (message.type == MESSAGE_JOB_CONTROL)
        upcalls_run_request(&message);
    if (message.type == MESSAGE_REPLY || (message.type == MESSAGE_SPAWN && message.from == node))
        upcalls_complete(&message, payload);
    else
        free(payload);
    return message.type != MESSAGE_QUIT;
}

static void export_number(const char *name, unsigned number)
{
    char text[16];
    snprintf(text, sizeof text, "%u", number);
    setenv(name, text, true);
}

static void start_server(void)
{
    char hostname[32], folder[PATH_MAX];
    snprintf(hostname, sizeof hostname, NODE_NAME, node);
    snprintf(folder, sizeof folder, "%s/%s", options->folder, hostname);
    if (mkdir(folder, 0755) != 0)
        err(1, "%s", folder);
    /* A tool finds the server by these. */
    setenv("PMIX_HOSTNAME", job_server_name(&options->job, node).text, true);
    setenv("PMIX_SERVER_TMPDIR", folder, true);
    setenv("PMIX_SYSTEM_TMPDIR", folder, true);
    if (options->job.uid != geteuid())
        setenv("HOME", folder, true); /* PMIx 7 complains of a home that it cannot read */
    export_number("LAUNCH_NODE", node);
    export_number("LAUNCH_PMIX_VERSION", PMIX_NUMERIC_VERSION);
    export_number("LAUNCH_SERVER_PID", getpid());
    server_start(node, folder, &upcalls);
}

/* Must precede libpmix's threads, which inherit the mask. */
static int watch_children(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
    if (descriptor < 0)
        err(1, "signalfd");
    return descriptor;
}

int node_run(const struct options *launch_options, uint32_t number, int link)
{
    options = launch_options;
    node = number;
    hub = link;
    int signals = watch_children();
    start_server();
    start_job(&options->job, options->command);
    if (options->tool)
        start_tool();
    report_if_idle();

    for (bool running = true; running;) {
        struct pollfd sources[] = {{.fd = signals, .events = POLLIN},
                                   {.fd = hub, .events = POLLIN}};
        if (poll(sources, 2, -1) < 0 && errno != EINTR)
            err(1, "poll");
        if (sources[0].revents)
            reap_children(signals);
        if (sources[1].revents)
            running = take_message();
    }

    for (const struct known_job *known = jobs; known; known = known->next)
        job_deregister(&known->job);
    MUST(PMIx_server_finalize());
    return 0;
}
