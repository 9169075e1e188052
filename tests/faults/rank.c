/* rank STEP...: a rank that takes the steps in `steps` below, each as NAME or NAME=ARGUMENT. It
 * ends with one line that says, for each exchange, where the values were: "segment" or "hash". */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/faults/exchange.h"
#include "tests/faults/generations.h"
#include "tests/faults/visits.h"
#include "tests/faults/waiting.h"
#include "tests/host/job.h"
#include "tests/host/store_name.h"

enum {
    THREADS = 4,
    ORDERED_KEYS = 40,
};

static struct round first_round, last_round;
static char sources[4096];
static pthread_t threads[THREADS];
static atomic_bool stop_reading, threads_run;
static pid_t victim;
static int replaced_fd;
static const char *private_text;

static void publish(const char *size, bool uneven)
{
    last_round = (struct round){last_round.number + 1, strtoul(size, NULL, 10), uneven};
    if (last_round.number == 1)
        first_round = last_round;
    if (self.rank >= first_rank)
        put_round(last_round);
}

static void check(void)
{
    size_t length = strlen(sources);
    snprintf(sources + length, sizeof(sources) - length, " %s",
             check_round(last_round) ? "segment" : "hash");
    fence(false);
}

static void collect_and_check(void)
{
    if (self.rank >= first_rank) {
        fence(true);
        check();
    }
}

static void exchange(const char *size)
{
    publish(size, false);
    collect_and_check();
}

static void exchange_unevenly(const char *size)
{
    publish(size, true);
    collect_and_check();
}

/* Rank 0 asks before anyone has committed, and then again. No fence collects. */
static void exchange_directly(const char *size)
{
    pmix_proc_t last = self;
    pmix_info_t optional;
    pmix_value_t *value;
    last.rank = job_size - 1;
    PMIX_INFO_LOAD(&optional, PMIX_OPTIONAL, &(bool){true}, PMIX_BOOL);
    if (PMIx_Get(&last, "latest", &optional, 1, &value) == PMIX_SUCCESS)
        errx(WRONG_ANSWER, "a value was there before its put");
    fence(false);
    if (self.rank != 0)
        usleep(50000);
    publish(size, false);
    check();
}

static void exchange_in_group(const char *size)
{
    pmix_proc_t *members = must_have(calloc(job_size, sizeof(*members)));
    pmix_info_t *results = NULL, context_id;
    size_t count = 0;
    for (pmix_rank_t rank = 0; rank < job_size; rank++)
        PMIX_LOAD_PROCID(&members[rank], self.nspace, rank);
    PMIX_INFO_LOAD(&context_id, PMIX_GROUP_ASSIGN_CONTEXT_ID, &(bool){true}, PMIX_BOOL);
    MUST(PMIx_Group_construct("group", members, job_size, &context_id, 1, &results, &count));
    PMIX_INFO_FREE(results, count);
    free(members);
    exchange(size);
}

static void check_text(pmix_rank_t rank, const char *key, const char *flag, const char *expected)
{
    pmix_info_t directive;
    if (flag != NULL)
        PMIX_INFO_LOAD(&directive, flag, &(bool){true}, PMIX_BOOL);
    pmix_value_t *value = get(rank, key, flag != NULL ? &directive : NULL);
    if (value->type != PMIX_STRING || strcmp(value->data.string, expected) != 0)
        errx(WRONG_ANSWER, "%s of rank %u is not '%s'", key, rank, expected);
    PMIX_VALUE_RELEASE(value);
}

/* Each rank starts at another key. A key's value names it and its rank. */
static void exchange_in_own_order(const char *size)
{
    char key[32], text[32];
    for (unsigned i = 0; i < ORDERED_KEYS; i++) {
        unsigned number = (i + 7 * self.rank) % ORDERED_KEYS;
        snprintf(key, sizeof(key), "key%u", number);
        snprintf(text, sizeof(text), "%u of %u", number, self.rank);
        MUST(PMIx_Put(PMIX_GLOBAL, key, &(pmix_value_t){.type = PMIX_STRING, .data.string = text}));
    }
    publish(size, false);
    fence(true);
    for (unsigned i = 0; i < ORDERED_KEYS * job_size; i++) {
        snprintf(key, sizeof(key), "key%u", i % ORDERED_KEYS);
        snprintf(text, sizeof(text), "%u of %u", i % ORDERED_KEYS, i / ORDERED_KEYS);
        check_text(i / ORDERED_KEYS, key, NULL, text);
    }
    check();
}

static void check_realms(const char *unused __attribute__((unused)))
{
    char text[32];
    snprintf(text, sizeof(text), "node %s", getenv("LAUNCH_NODE") ?: "0");
    check_text(PMIX_RANK_WILDCARD, "host.node", PMIX_NODE_INFO, text);
    check_text(PMIX_RANK_WILDCARD, "host.app", PMIX_APP_INFO, "app 0");
    check_text(PMIX_RANK_WILDCARD, "host.session", PMIX_SESSION_INFO, "session 7");
    check_text(0, "host.rank", NULL, "rank 0");
}

/* For three apps, under the quirk large-apps. */
static void check_apps(const char *unused __attribute__((unused)))
{
    char text[32];
    snprintf(text, sizeof(text), "app %u", self.rank * 3 / job_size);
    check_text(PMIX_RANK_WILDCARD, "host.app", PMIX_APP_INFO, text);
    pmix_proc_t job = self;
    job.rank = PMIX_RANK_WILDCARD;
    for (uint32_t app = 0; app < 3; app++) {
        pmix_info_t directives[] = {
            {PMIX_APP_INFO, .value = {PMIX_BOOL, .data.flag = true}},
            {PMIX_APPNUM, .value = {PMIX_UINT32, .data.uint32 = app * JOB_LARGE_APP_STEP}}};
        pmix_value_t *value;
        snprintf(text, sizeof(text), "app %u", app);
        MUST(PMIx_Get(&job, "host.app", directives, 2, &value));
        if (value->type != PMIX_STRING || strcmp(value->data.string, text) != 0)
            errx(WRONG_ANSWER, "host.app is not '%s'", text);
        PMIX_VALUE_RELEASE(value);
    }
}

static void print_store(const char *unused __attribute__((unused)))
{
    printf("store %s\n", store_name());
}

static void store_privately(const char *text)
{
    pmix_proc_t first = self;
    first.rank = 0;
    private_text = text;
    MUST(PMIx_Store_internal(&first, "private",
                             &(pmix_value_t){.type = PMIX_STRING, .data.string = (char *)text}));
    check_text(0, "private", NULL, text);
}

static void *read_first_round(void *unused)
{
    for (pmix_rank_t rank = 0; !stop_reading; rank++) {
        check_value(first_round, rank % job_size);
        if (rank % 100 == 0)
            sched_yield(); /* the servers need the processors too */
    }
    return unused;
}

static void *read_private_value(void *unused)
{
    while (!stop_reading)
        check_text(0, "private", PMIX_OPTIONAL, private_text);
    return unused;
}

static void start_threads(const char *what)
{
    void *(*task)(void *) = strcmp(what, "private") == 0 ? read_private_value : read_first_round;
    threads_run = true;
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, task, NULL) != 0)
            errx(1, "no thread");
}

static void on_resume(int signal __attribute__((unused)))
{
    stop_reading = true;
}

/* Rank 0 does nothing but get, rank 1 sends it the signal, and all but rank 0 go on. */
static void strike(const char *name)
{
    signal(SIGUSR1, on_resume);
    MUST(PMIx_Put(PMIX_GLOBAL, "pid", &(pmix_value_t){.type = PMIX_PID, .data.pid = getpid()}));
    exchange("0");
    first_rank = 1;
    if (self.rank == 0) {
        read_first_round(NULL);
    } else if (self.rank == 1) {
        pmix_value_t *pid = get(0, "pid", NULL);
        victim = pid->data.pid;
        PMIX_VALUE_RELEASE(pid);
        usleep(50000);
        if (kill(victim, strcmp(name, "KILL") == 0 ? SIGKILL : SIGSTOP) != 0)
            err(1, "kill");
    }
}

static void resume(const char *unused __attribute__((unused)))
{
    if (self.rank == 1 && (kill(victim, SIGCONT) != 0 || kill(victim, SIGUSR1) != 0))
        err(1, "kill");
    first_rank = 0;
}

static void reread(const char *unused __attribute__((unused)))
{
    for (pmix_rank_t rank = 0; rank < job_size; rank++)
        check_value(last_round, rank);
}

/* The child has no progress thread, so only a direct get can work in it. */
static void fork_child(const char *task)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        if (strcmp(task, "reread") == 0)
            reread(NULL);
        _exit(0);
    }
    if (waitpid(child, &status, 0) < 0 || status != 0)
        errx(1, "the forked child ended with wait status %d", status);
}

static void spawn_self(const char *times)
{
    char *argv[] = {program_invocation_name, "exchange=64", NULL};
    pmix_app_t app = {.cmd = argv[0], .argv = argv, .maxprocs = 2};
    pmix_nspace_t child;
    for (long i = 0; self.rank == 0 && i < strtol(times, NULL, 10); i++)
        MUST(PMIx_Spawn(NULL, 0, &app, 1, child));
}

static void put_only(const char *size)
{
    publish(size, false);
}

static void collect_and_read_one(const char *size)
{
    fence(true);
    check_value((struct round){last_round.number, strtoul(size, NULL, 10), false},
                self.rank == 1 ? 2 : 1);
}

static void leave_spare(const char *bytes)
{
    char pages[32];
    FILE *file = must_have(fopen("/proc/self/statm", "re"));
    rlim_t limit = strtoul(must_have(fgets(pages, sizeof(pages), file)), NULL, 10) * getpagesize() +
                   strtoul(bytes, NULL, 10);
    fclose(file);
    if (setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) != 0)
        err(1, "setrlimit");
}

static void allocate(const char *bytes)
{
    void *volatile memory = must_have(malloc(strtoul(bytes, NULL, 10)));
    free(memory);
    puts("allocated");
}

/* The plugin's mailbox is the rank's only socket of that type. */
static void replace_descriptor(const char *unused __attribute__((unused)))
{
    int type = 0;
    while (type != SOCK_SEQPACKET && ++replaced_fd < 1000)
        getsockopt(replaced_fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof(type)});
    if (type != SOCK_SEQPACKET || dup2(STDOUT_FILENO, replaced_fd) < 0)
        errx(1, "the plugin has no descriptor to replace");
}

static void check_replaced(const char *unused __attribute__((unused)))
{
    if (close(replaced_fd) != 0)
        err(1, "the program's descriptor");
}

static void load_topology(const char *unused __attribute__((unused)))
{
    static pmix_topology_t topology; /* only some releases give a source that may be freed */
    MUST(PMIx_Load_topology(&topology));
}

static void run_shell(const char *command)
{
    if (system(command) != 0)
        errx(1, "'%s' failed", command);
}

static void run_shell_once(const char *command)
{
    if (self.rank == 0)
        run_shell(command);
    fence(false);
}

static void leave_job(const char *unused __attribute__((unused)))
{
    stop_reading = true;
    for (int i = 0; threads_run && i < THREADS; i++)
        pthread_join(threads[i], NULL);
    if (PMIx_Initialized())
        MUST(PMIx_Finalize(NULL, 0));
}

static void join_again(const char *unused __attribute__((unused)))
{
    join_job();
}

static void report(const char *then)
{
    printf("ranks read:%s\n", sources);
    if (then != NULL)
        exit(0);
}

static const struct step {
    const char *name;
    void (*take)(const char *argument);
} steps[] = {
    {"exchange", exchange},                /* =SIZE, with a collecting fence */
    {"uneven", exchange_unevenly},         /* =SIZE */
    {"direct", exchange_directly},         /* =SIZE, as the first exchange */
    {"group", exchange_in_group},          /* =SIZE */
    {"orders", exchange_in_own_order},     /* =SIZE */
    {"put", put_only},                     /* =SIZE */
    {"collect", collect_and_read_one},     /* =SIZE, after put */
    {"spare", leave_spare},                /* =BYTES of address space */
    {"allocate", allocate},                /* =BYTES */
    {"replace", replace_descriptor},       /* the plugin's */
    {"replaced", check_replaced},          /* is still open */
    {"visit", visit_jobs},                 /* =COUNT */
    {"reread", reread},                    /* the last exchange */
    {"realms", check_realms},              /* node, app and session keys */
    {"apps", check_apps},                  /* with large numbers */
    {"topology", load_topology},           /* which PMIx 4.2.2 leaves until then */
    {"store", print_store},                /* its name */
    {"overwrite", overwrite_unread},       /* =SIZE */
    {"generation", report_generation},     /* that rank 0 maps */
    {"numbers", put_numbers},              /* for the next two */
    {"in-threads", wait_in_threads},       /* read them, in eight or =one */
    {"in-callbacks", wait_in_callbacks},   /* read them */
    {"overtake", overtake_waiting_thread}, /* instead of numbers */
    {"private", store_privately},          /* =TEXT */
    {"threads", start_threads},            /* that keep reading the first exchange, or =private */
    {"strike", strike},                    /* =STOP or =KILL */
    {"resume", resume},                    /* after strike=STOP */
    {"fork", fork_child},                  /* =reread, or nothing */
    {"spawn", spawn_self},                 /* =TIMES */
    {"each", run_shell},                   /* =COMMAND */
    {"once", run_shell_once},              /* =COMMAND, while the other ranks wait */
    {"finalize", leave_job},               /* as at the end */
    {"init", join_again},                  /* after finalize */
    {"exit", report},                      /* without finalizing */
};

static void take_step(char *words)
{
    const char *name = strsep(&words, "=");
    for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
        if (strcmp(name, steps[i].name) == 0) {
            steps[i].take(words != NULL ? words : "");
            return;
        }
    }
    errx(2, "no such step: %s", name);
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0); /* so that the ranks' lines do not mix */
    join_job();
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    leave_job(NULL);
    report(NULL);
    return 0;
}
