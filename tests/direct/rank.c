/* rank [before|after lazy|now LIBRARY]: makes gets on threads that the kernel kills for any system
 * call. They come from the library, opened before or after PMIx_Init, or else from the program.
 * qemu-user has no seccomp. With TRACED set, a thread instead calls getppid before its gets and
 * ppoll after them, and the trace must show nothing between the two. With IN_TURN set, the threads
 * run one after the other. */
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <seccomp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>

#include "tests/direct/gets.h"
#include "tests/host/must.h"

#pragma weak run_gets

enum {
    THREADS = 3,
    ROUNDS = 200,
    TRACED_ROUNDS = 20,
};

static __typeof__(run_gets) *gets_to_run;
static pmix_proc_t self;
static bool traced;
static atomic_int finished;
static _Atomic(const char *) wrong;

static void *run_without_kernel(void *filter)
{
    /* The thread's heap is made now. No get has run yet, so the first one counts too. */
    void *volatile room = malloc(32 << 10);
    free(room);
    if (traced)
        getppid();
    else if (seccomp_load(filter) != 0)
        errx(1, "cannot load the filter");
    for (int round = 0; round < (traced ? TRACED_ROUNDS : ROUNDS); round++) {
        const char *key = gets_to_run(&self);
        if (key != NULL)
            wrong = key;
    }
    finished++;
    for (;;) /* ending the thread would take calls that must stay forbidden */
        ppoll(NULL, 0, NULL, NULL);
}

static scmp_filter_ctx make_filter(void)
{
    scmp_filter_ctx filter = must_have(seccomp_init(SCMP_ACT_KILL_PROCESS));
    if (seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(ppoll), 0) != 0)
        errx(1, "cannot make the filter");
    return filter;
}

static void start_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_without_kernel, traced ? NULL : make_filter()) != 0)
        errx(1, "cannot start a thread");
}

static void open_library_if(const char *moment, int argc, char **argv)
{
    if (argc != 4 || strcmp(argv[1], moment) != 0)
        return;
    void *library = dlopen(argv[3], strcmp(argv[2], "now") == 0 ? RTLD_NOW : RTLD_LAZY);
    if (library == NULL)
        errx(1, "%s", dlerror());
    gets_to_run = must_have(dlsym(library, "run_gets"));
}

static void exchange(void)
{
    MUST(PMIx_Put(PMIX_GLOBAL, "number", &(pmix_value_t){PMIX_UINT32, {.uint32 = self.rank}}));
    MUST(PMIx_Commit());
    MUST(PMIx_Fence(NULL, 0, &(pmix_info_t){.key = PMIX_COLLECT_DATA}, 1));
    for (pmix_proc_t peer = (pmix_proc_t){.rank = 0}; peer.rank < RANKS; peer.rank++) {
        PMIX_LOAD_NSPACE(peer.nspace, self.nspace);
        MUST(PMIx_Store_internal(&peer, "secret", &(pmix_value_t){PMIX_UINT32, {.uint32 = 7}}));
    }
}

int main(int argc, char **argv)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    traced = getenv("TRACED") != NULL;
    gets_to_run = run_gets;
    open_library_if("before", argc, argv);
    MUST(PMIx_Init(&self, NULL, 0));
    open_library_if("after", argc, argv);
    exchange();

    for (int started = 1; started <= THREADS; started++) {
        start_thread();
        while (finished < started && (started == THREADS || getenv("IN_TURN") != NULL))
            usleep(1000);
    }
    if (wrong != NULL)
        errx(1, "wrong answer for %s", (const char *)wrong);

    MUST(PMIx_Fence(NULL, 0, NULL, 0));
    MUST(PMIx_Finalize(NULL, 0));
    if (gets_to_run(&self) == NULL)
        errx(1, "gets were answered after PMIx_Finalize");
    puts(traced ? "right answers" : "no system call");
    return 0;
}
