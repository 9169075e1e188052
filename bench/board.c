#include "bench/board.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char descriptor_variable[] = "GET_LATENCY_BOARD";

struct board *board;

static void map_board(int descriptor)
{
    void *page = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (page == MAP_FAILED)
        fail("cannot map shared memory: %s", strerror(errno));
    board = page;
}

static void share_new_board(void)
{
    int descriptor = memfd_create(BOARD_NAME, 0);
    if (descriptor < 0 || ftruncate(descriptor, sizeof(*board)) != 0)
        fail("cannot create shared memory: %s", strerror(errno));
    map_board(descriptor);

    char number[16];
    snprintf(number, sizeof(number), "%d", descriptor);
    setenv(descriptor_variable, number, true);
}

void board_create(const struct job *job)
{
    if (!board && job->simulated)
        share_new_board();
    else if (!board)
        board = scratch_alloc(sizeof(*board));
    *board = (struct board){.job = *job};
    outcome_clear(&board->outcome);

    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&board->barrier, &shared, job->local_ranks);
}

bool board_join(void)
{
    const char *number = getenv(descriptor_variable);
    if (number)
        map_board(atoi(number));
    return number != NULL;
}

void board_set_phase(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(board->phase, sizeof(board->phase), format, arguments);
    va_end(arguments);
}

void board_set_error(const char *format, ...)
{
    if (atomic_exchange(&board->failed, true))
        return;
    char reason[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    snprintf(board->outcome.error, sizeof(board->outcome.error), "%s while %.63s", reason,
             board->phase);
}

void board_set_error_from_exit(const char *who, int wait_status)
{
    if (WIFSIGNALED(wait_status))
        board_set_error("%s died (%s)", who, strsignal(WTERMSIG(wait_status)));
    else if (WEXITSTATUS(wait_status) != 0)
        board_set_error("%s exited with status %d", who, WEXITSTATUS(wait_status));
}

void fail(const char *format, ...)
{
    char reason[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);

    if (board && board->job.simulated) {
        board_set_error("%s", reason);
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
