#include "tools/compare/summary.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/commands.h"

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static struct spread spread_of(double *values, size_t count)
{
    if (count == 0)
        return (struct spread){NAN, NAN, NAN};
    qsort(values, count, sizeof(*values), compare_values);
    double median = (values[(count - 1) / 2] + values[count / 2]) / 2;
    return (struct spread){median, values[0], values[count - 1]};
}

static struct setting_summary summarize_setting(const struct summary *summary,
                                                enum setting_of_run setting)
{
    struct setting_summary sum = {.reported = MAX_RANKS, .served = setting == ON ? MAX_RANKS : 0};
    double seconds[MAX_PAIRS];
    size_t count = 0;
    for (size_t i = 0; i < summary->run_count; i++) {
        const struct run_result *result = &summary->runs[i].result;
        if (summary->runs[i].setting != setting)
            continue;
        seconds[count++] = result->seconds;
        sum.reported = MIN(sum.reported, result->reported);
        sum.served =
            setting == ON ? MIN(sum.served, result->served) : MAX(sum.served, result->served);
        sum.server_ran_shmstore |= result->offered > 0;
        sum.store = result->store;
    }
    sum.seconds = spread_of(seconds, count);
    return sum;
}

static double median_bytes(const struct summary *summary, const struct node_summary *node,
                           enum setting_of_run setting)
{
    double bytes[MAX_PAIRS];
    size_t count = 0;
    for (size_t i = 0; i < summary->run_count; i++) {
        const struct node_tally *tally = node_in(&summary->runs[i].result, node->host);
        if (tally && summary->runs[i].setting == setting)
            bytes[count++] =
                1024 * (double)(tally->rank_kib + (node->server ? tally->server_kib : 0));
    }
    return spread_of(bytes, count).median;
}

static struct node_summary summarize_node(const struct summary *summary, const char *host)
{
    struct node_summary node = {.host = host};
    bool always_seen = true;
    for (size_t i = 0; i < summary->run_count; i++) {
        const struct node_tally *tally = node_in(&summary->runs[i].result, host);
        if (!tally)
            continue;
        always_seen &= tally->server_kib > 0;
        node.server = always_seen ? tally->server : NULL;
        node.ranks = MAX(node.ranks, tally->ranks);
    }
    for (enum setting_of_run setting = 0; setting < SETTINGS; setting++)
        node.bytes[setting] = median_bytes(summary, &node, setting);
    return node;
}

static bool is_in_earlier_run(const struct summary *summary, size_t run, const char *host)
{
    for (size_t i = 0; i < run; i++)
        if (node_in(&summary->runs[i].result, host))
            return true;
    return false;
}

/* Outside an allocation, each run may get other nodes. */
static void add_nodes_of_run(struct summary *summary, size_t run)
{
    json_object *nodes = summary->runs[run].result.nodes;
    size_t most = summary->node_count + json_object_object_length(nodes);
    summary->nodes = reallocarray(summary->nodes, most, sizeof(*summary->nodes));
    if (!summary->nodes)
        errx(EXIT_FAILURE, "out of memory");
    json_object_iter entry;
    json_object_object_foreachC(nodes, entry)
        if (!is_in_earlier_run(summary, run, entry.key))
            summary->nodes[summary->node_count++] = summarize_node(summary, entry.key);
}

static int compare_hosts(const void *left, const void *right)
{
    const struct node_summary *a = left, *b = right;
    return strverscmp(a->host, b->host);
}

struct summary summarize(const struct run *runs, size_t count)
{
    struct summary summary = {runs, count, .call = "PMIx_Init"};
    if (runs[0].result.call == CALL_MPI_INIT)
        summary.call = "MPI_Init";
    for (enum setting_of_run setting = 0; setting < SETTINGS; setting++)
        summary.settings[setting] = summarize_setting(&summary, setting);
    for (size_t i = 0; i < count; i++) {
        summary.job_size = MAX(summary.job_size, runs[i].result.job_size);
        add_nodes_of_run(&summary, i);
    }
    if (summary.nodes)
        qsort(summary.nodes, summary.node_count, sizeof(*summary.nodes), compare_hosts);
    return summary;
}
