#include "bench/run.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char descriptor_variable[] = "GET_LATENCY_RUN";

struct run_state *run;

static void map_state(int descriptor)
{
    void *page = mmap(NULL, sizeof(*run), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (page == MAP_FAILED)
        fail("cannot map shared memory: %s", strerror(errno));
    run = page;
}

static void share_new_state(void)
{
    int descriptor = memfd_create(RUN_STATE_NAME, 0);
    if (descriptor < 0 || ftruncate(descriptor, sizeof(*run)) != 0)
        fail("cannot create shared memory: %s", strerror(errno));
    map_state(descriptor);

    char number[16];
    snprintf(number, sizeof(number), "%d", descriptor);
    setenv(descriptor_variable, number, true);
}

void run_create(const struct job *job)
{
    if (!run && job->simulated)
        share_new_state();
    else if (!run)
        run = scratch_alloc(sizeof(*run));
    *run = (struct run_state){.job = *job};
    outcome_clear(&run->outcome);

    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&run->barrier, &shared, job->local_ranks);
}

void run_hide_from_children(void)
{
    unsetenv(descriptor_variable);
}

bool run_join(void)
{
    const char *number = getenv(descriptor_variable);
    if (number)
        map_state(atoi(number));
    return number != NULL;
}

void run_set_phase(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(run->phase, sizeof(run->phase), format, arguments);
    va_end(arguments);
}

void run_set_error(const char *format, ...)
{
    if (atomic_exchange(&run->failed, true))
        return;
    char reason[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    snprintf(run->outcome.error, sizeof(run->outcome.error), "%s while %.63s", reason, run->phase);
}

void run_set_error_from_exit(const char *who, int wait_status)
{
    if (WIFSIGNALED(wait_status))
        run_set_error("%s died (%s)", who, strsignal(WTERMSIG(wait_status)));
    else if (WEXITSTATUS(wait_status) != 0)
        run_set_error("%s exited with status %d", who, WEXITSTATUS(wait_status));
}

void fail(const char *format, ...)
{
    char reason[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);

    if (run && run->job.simulated) {
        run_set_error("%s", reason);
    } else {
        fprintf(stderr, "get-latency: %s\n", reason);
        if (PMIx_Initialized())
            PMIx_Abort(EXIT_FAILURE, reason, NULL, 0);
    }
    _exit(EXIT_FAILURE);
}

void must(pmix_status_t status, const char *call)
{
    if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
        fail("%s returned %s", call, PMIx_Error_string(status));
}

void *scratch_alloc(size_t size)
{
    void *scratch = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (scratch == MAP_FAILED)
        fail("cannot allocate %zu bytes: %s", size, strerror(errno));
    return scratch;
}

void scratch_free(void *scratch, size_t size)
{
    munmap(scratch, size);
}
