/* `shmstore compare` preloads this into a launcher and all that it starts. It acts only in a rank,
 * which it has report the end of its MPI_Init or PMIx_Init. It never ends the program. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapter/selection.h"
#include "probe/processes.h"
#include "probe/wrappers.h"

_Static_assert((REPORT_FIELDS + 2) * FIELD_SIZE <= PIPE_BUF, "a pipe takes a report in one piece");

static bool is_rank;
static char fields[REPORT_FIELDS][FIELD_SIZE];

static void set_text(enum report_field field, const char *text)
{
    snprintf(fields[field], FIELD_SIZE, "%s", text && *text ? text : REPORT_UNKNOWN);
    for (char *at = fields[field]; *at; at++)
        if (*at <= ' ' || *at > '~')
            *at = '_';
}

static void set_number(enum report_field field, unsigned long number)
{
    snprintf(fields[field], FIELD_SIZE, "%lu", number);
}

/* Inside an allocation, mpirun's ranks also inherit Slurm's count of its daemons. */
static unsigned long job_size(void)
{
    return strtoul(getenv("OMPI_COMM_WORLD_SIZE") ?: getenv("SLURM_STEP_NUM_TASKS") ?: "", NULL, 10);
}

/* This runs before the program can change its environment, or start a thread that reads it. */
__attribute__((constructor)) static void prepare_rank(void)
{
    is_rank = started_as_rank();
    if (!is_rank)
        return;
    set_text(FIELD_NSPACE, getenv("PMIX_NAMESPACE"));
    set_text(FIELD_RANK, getenv("PMIX_RANK"));
    set_number(FIELD_JOB_SIZE, job_size());
    set_number(FIELD_OFFERED, offered_address() != NULL);
    set_text(FIELD_STORE, getenv(OFFER_VARIABLE));
    *strchrnul(fields[FIELD_STORE], ',') = '\0';

    /* Slurm's PMIxEnv may have replaced the value that the launcher was given. */
    const char *stores = getenv(PROBE_STORES_VARIABLE);
    if (stores)
        setenv(SELECTION_VARIABLE, stores, true);
}

/* One write keeps the lines of several ranks apart. */
static void write_report(void)
{
    char line[PIPE_BUF];
    char *end = stpcpy(line, REPORT_MARKER);
    for (size_t i = 0; i < REPORT_FIELDS; i++)
        end = stpcpy(stpcpy(end, " "), fields[i]);
    end = stpcpy(end, " " REPORT_ENDING "\n");
    while (write(STDERR_FILENO, line, end - line) < 0 && errno == EINTR)
        continue;
}

void init_has_ended(enum init_call call)
{
    if (!is_rank)
        return;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    struct process server = server_process();
    set_number(FIELD_CALL, call);
    set_text(FIELD_HOST, host);
    set_number(FIELD_SERVED, maps_a_segment());
    set_number(FIELD_RANK_KIB, own_process().anonymous_kib);
    set_text(FIELD_SERVER, server.name);
    set_number(FIELD_SERVER_KIB, server.resident_kib);
    write_report();
}

WRAP(CALL_PMIX_INIT, PMIx_Init, (void *self, void *info, size_t count), (self, info, count))
