#include "tools/compare/tally.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_NODES = 1 << 18 /* It bounds the memory, whatever a program prints. */
};

static void *allocate(size_t size)
{
    void *zeros = calloc(1, size);
    if (!zeros)
        errx(EXIT_FAILURE, "out of memory");
    return zeros;
}

struct node_tally *node_in(const struct run_result *result, const char *host)
{
    json_object *entry;
    bool found = json_object_object_get_ex(result->nodes, host, &entry);
    return found ? json_object_get_userdata(entry) : NULL;
}

static struct node_tally *add_node(struct run_result *result, const char *host)
{
    if (!result->nodes)
        result->nodes = json_new_object();
    if (json_object_object_length(result->nodes) == MAX_NODES)
        return NULL;
    struct node_tally *node = allocate(sizeof(*node));
    json_object_set_userdata(json_set(result->nodes, host, json_boolean(true)), node,
                             json_object_free_userdata);
    return node;
}

static void count_on_node(struct node_tally *node, const struct rank_report *report)
{
    node->ranks++;
    node->rank_kib += report->number[FIELD_RANK_KIB];
    if (report->number[FIELD_SERVER_KIB] > node->server_kib) {
        node->server_kib = report->number[FIELD_SERVER_KIB];
        memcpy(node->server, report->text[FIELD_SERVER], FIELD_SIZE);
    }
}

static void count_in_job(struct run_result *result, const struct rank_report *report)
{
    /* Not every launcher tells its ranks the size. */
    uint64_t size = MAX(report->number[FIELD_JOB_SIZE], report->number[FIELD_RANK] + 1);
    result->job_size = MAX(result->job_size, size);
    result->reported++;
    result->served += report->number[FIELD_SERVED];
    result->offered += report->number[FIELD_OFFERED];
    memcpy(result->store, report->text[FIELD_STORE], FIELD_SIZE);
}

void tally_add(struct tally *tally, const struct rank_report *report, double seconds)
{
    if (!*tally->nspace)
        memcpy(tally->nspace, report->text[FIELD_NSPACE], FIELD_SIZE);
    if (strcmp(tally->nspace, report->text[FIELD_NSPACE]) != 0)
        return;
    enum init_call call = report->number[FIELD_CALL];
    if (!tally->has_reported[call])
        tally->has_reported[call] = allocate(MAX_RANKS / CHAR_BIT);
    if (isset(tally->has_reported[call], report->number[FIELD_RANK]))
        return;

    struct run_result *result = &tally->results[call];
    const char *host = report->text[FIELD_HOST];
    struct node_tally *node = node_in(result, host) ?: add_node(result, host);
    if (!node)
        return;
    setbit(tally->has_reported[call], report->number[FIELD_RANK]);
    count_on_node(node, report);
    count_in_job(result, report);
    result->call = call;
    result->seconds = seconds;
}

struct run_result tally_finish(struct tally *tally)
{
    enum init_call chosen = tally->results[CALL_MPI_INIT].reported ? CALL_MPI_INIT : CALL_PMIX_INIT;
    for (enum init_call call = 0; call < INIT_CALLS; call++) {
        free(tally->has_reported[call]);
        if (call != chosen)
            json_object_put(tally->results[call].nodes);
    }
    return tally->results[chosen];
}
