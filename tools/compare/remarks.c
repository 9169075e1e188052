#include "tools/compare/remarks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

static bool has_slurm_server(const struct summary *summary)
{
    for (size_t i = 0; i < summary->node_count; i++)
        if (strcmp(summary->nodes[i].server ?: "", "slurmstepd") == 0)
            return true;
    return false;
}

static char *server_still_on(const struct summary *summary)
{
    if (!summary->settings[OFF].server_ran_shmstore)
        return NULL;
    return text_format(
        "%s, so it also ran shmstore in the \"off\" runs. Their ranks used libpmix's own store, "
        "but their time and memory include the server's work for shmstore, and its segment. They "
        "only approximate a cluster without shmstore.",
        has_slurm_server(summary) ? "slurmstepd cannot be switched off for one job"
                                  : "The server could not be switched off on every node");
}

static char *ranks_missing(const struct summary *summary)
{
    uint64_t off = summary->settings[OFF].reported, on = summary->settings[ON].reported;
    uint64_t fewest = off < on ? off : on;
    if (fewest == summary->job_size)
        return NULL;
    return text_format("Only %" PRIu64 " of %" PRIu64
                       " ranks reported the end of %s in at least one "
                       "run. The figures leave the others out.",
                       fewest, summary->job_size, summary->call);
}

static char *server_left_out(const struct summary *summary)
{
    size_t count = 0;
    for (size_t i = 0; i < summary->node_count; i++)
        count += summary->nodes[i].server == NULL;
    if (count == 0)
        return NULL;
    return text_format("The ranks could not see their server on %zu of %zu nodes. The memory there "
                       "leaves out the server, and with it the shared store.",
                       count, summary->node_count);
}

static char *nodes_differ(const struct summary *summary)
{
    for (size_t i = 0; i < summary->run_count; i++)
        if ((size_t)json_object_object_length(summary->runs[i].result.nodes) != summary->node_count)
            return text_format(
                "The runs did not all report from the same nodes. Run the comparison "
                "inside one allocation.");
    return NULL;
}

static char *times_overlap(const struct summary *summary)
{
    struct spread off = summary->settings[OFF].seconds, on = summary->settings[ON].seconds;
    if (off.least > on.most || on.least > off.most)
        return NULL;
    return text_format("The ranges of the times overlap, so their difference may be noise.");
}

static const struct note {
    const char *id;
    char *(*text)(const struct summary *summary); /* allocated, or NULL if it does not apply */
} notes[] = {
    {"server-still-on", server_still_on}, {"ranks-missing", ranks_missing},
    {"server-left-out", server_left_out}, {"nodes-differ", nodes_differ},
    {"times-overlap", times_overlap},
};

json_object *notes_on(const struct summary *summary)
{
    json_object *list = json_new_array();
    for (size_t i = 0; i < sizeof(notes) / sizeof(*notes); i++) {
        char *text = notes[i].text(summary);
        if (!text)
            continue;
        json_object *note = json_append(list, json_new_object());
        json_set(note, "id", json_string(notes[i].id));
        json_set(note, "text", json_string(text));
        free(text);
    }
    return list;
}

#define SEE_CHECK "; run 'shmstore check' under the same launcher to find out why"

static const char *problem_with_run(const struct run *run, enum init_call call)
{
    const struct run_result *result = &run->result;
    if (run->setting == ON && result->offered == 0)
        return "the job's server did not offer shmstore in an \"on\" run" SEE_CHECK;
    if (run->setting == ON && result->served < result->reported)
        return "not all ranks were served in an \"on\" run" SEE_CHECK;
    if (run->setting == OFF && result->served > 0)
        return "ranks were served in an \"off\" run: something else sets their parameter gds";
    if (result->call != call)
        return "some runs reached MPI_Init, and others only PMIx_Init";
    return NULL;
}

const char *problem_with(const struct summary *summary)
{
    const char *problem = NULL;
    for (size_t i = 0; i < summary->run_count && !problem; i++)
        problem = problem_with_run(&summary->runs[i], summary->runs[0].result.call);
    return problem;
}
