#include <inttypes.h>
#include <math.h>
#include <pmix.h>
#include <stdio.h>
#include <string.h>

#include "bench/report.h"
#include "common/text.h"

enum {
    NAME_WIDTH = 19,
    CELL_WIDTH = 11,
    MAX_COLUMNS = 10,
};

struct column {
    const char *heading; /* NULL ends the list */
    int figure;          /* counted from the table's first */
};

struct table {
    const char *title;
    const struct column *columns;
    double (*cell)(const struct report *report, size_t store, enum figure figure);
    enum figure first;
};

static const struct column cases[] = {
    {"repeated", CASE_REPEATED}, {"random", CASE_RANDOM}, {"job key", CASE_JOB_KEY},
    {"node key", CASE_NODE_KEY}, {"miss", CASE_MISS},     {"view", CASE_VIEW},
    {"array", CASE_ARRAY},       {"floor", CASE_FLOOR},   {0},
};

static const struct column times[] = {
    {"server", FIGURE_SERVER_INIT},
    {"nspace", FIGURE_REGISTER_NSPACE},
    {"register", FIGURE_REGISTER},
    {"PMIx_Init", FIGURE_CLIENT_INIT},
    {"fence", FIGURE_FENCE},
    {"launch", FIGURE_LAUNCH},
    {"program", FIGURE_PROGRAM},
    {"read peers", FIGURE_READ_PEERS},
    {0},
};

static const struct column memory[] = {
    {"node", MEMORY_NODE},
    {"node PSS", MEMORY_NODE_PSS},
    {"server PSS", MEMORY_SERVER_PSS},
    {"private", MEMORY_SERVER_PRIVATE},
    {"segment", MEMORY_SEGMENT},
    {0},
};

static const struct column mappings[] = {
    {"server map", MEMORY_SERVER_MAPPED},
    {"resident", MEMORY_SERVER_RESIDENT},
    {"client map", MEMORY_CLIENT_MAPPED},
    {"resident", MEMORY_CLIENT_RESIDENT},
    {0},
};

static const struct column readers[] = {
    {"threads", FIGURE_THREADS},
    {"processes", FIGURE_PROCESSES},
    {"floor thr.", FIGURE_FLOOR_THREADS},
    {"floor pro.", FIGURE_FLOOR_PROCESSES},
    {0},
};

static const struct column overwrites[] = {
    {"ms each", FIGURE_OVERWRITE_FENCE},
    {"% stale", FIGURE_STALE_READS},
    {0},
};

static const struct column costs[] = {
    {"register", FIGURE_REGISTER},
    {"init", FIGURE_INIT},
    {"fence", FIGURE_FENCE},
    {"launch", FIGURE_LAUNCH},
    {"read peers", FIGURE_READ_PEERS},
    {"node", FIGURE_MEMORY + MEMORY_NODE},
    {"node PSS", FIGURE_MEMORY + MEMORY_NODE_PSS},
    {0},
};

static const struct column random_case[] = {{"random", CASE_RANDOM}, {0}};

static double over_array(const struct report *report, size_t store, enum figure figure)
{
    (void)figure;
    return report_random_over_array(report, store);
}

static double over_floor(const struct report *report, size_t store, enum figure figure)
{
    enum get_case kind = (enum get_case)(figure - FIGURE_MEDIAN);
    return kind == CASE_FLOOR ? NAN : report_over_floor(report, store, kind);
}

static double over_shmstore(const struct report *report, size_t store, enum figure figure)
{
    bool uses_no_store =
        figure == FIGURE_MEDIAN + CASE_FLOOR || figure == FIGURE_MEDIAN + CASE_ARRAY;
    return uses_no_store ? NAN : report_over_shmstore(report, store, figure);
}

static const struct table tables[] = {
    {"Get and release, median (ns)", cases, report_figure, FIGURE_MEDIAN},
    {"Get and release, 99th percentile (ns)", cases, report_figure, FIGURE_P99},
    {"Start-up (ms)", times, report_figure, 0},
    {"Memory (MiB)", memory, report_figure, FIGURE_MEMORY},
    {"Shared mappings (MiB)", mappings, report_figure, FIGURE_MEMORY},
    {"Reading at once: the slowest reader against one alone (%)", readers, report_figure, 0},
    {"Overwriting fences", overwrites, report_figure, 0},
    {"Memory after the overwriting fences (MiB)", memory, report_figure, FIGURE_MEMORY_AFTER},
    {"Shared mappings after the overwriting fences (MiB)", mappings, report_figure,
     FIGURE_MEMORY_AFTER},
    {"Median get, as a multiple of the floor", cases, over_floor, FIGURE_MEDIAN},
    {"Median get, as a multiple of a read from a plain array", random_case, over_array, 0},
    {"Median get, as a multiple of shmstore's", cases, over_shmstore, FIGURE_MEDIAN},
    {"Start-up and memory, as a multiple of shmstore's", costs, over_shmstore, 0},
};

static bool is_sampled(const struct report *report, size_t store)
{
    return report_figure(report, store, FIGURE_PEERS_READ) < 100;
}

static void print_cell(double value, bool estimated)
{
    char text[32] = "-";
    if (!isnan(value))
        snprintf(text, sizeof(text), "%s%.*f", estimated ? "~" : "",
                 value < 10    ? 2
                 : value < 100 ? 1
                               : 0,
                 value);
    printf("%*s", CELL_WIDTH, text);
}

/* Keeps the columns that have a figure for one of the stores from `first` to before `end`. */
static size_t filled_columns(const struct report *report, const struct table *table, size_t first,
                             size_t end, struct column filled[MAX_COLUMNS])
{
    size_t count = 0;
    for (const struct column *column = table->columns; column->heading; column++) {
        size_t store = first;
        while (store < end && isnan(table->cell(report, store, table->first + column->figure)))
            store++;
        if (store < end)
            filled[count++] = *column;
    }
    return count;
}

static void print_row(const struct report *report, const struct table *table, size_t store,
                      const struct column *columns, size_t count)
{
    struct column own[MAX_COLUMNS];
    bool has_figures = filled_columns(report, table, store, store + 1, own) > 0;
    if (!has_figures)
        return;

    printf("  %-*s", NAME_WIDTH - 2, report->stores.names[store]);
    for (size_t i = 0; i < count; i++) {
        enum figure figure = table->first + columns[i].figure;
        print_cell(table->cell(report, store, figure),
                   figure == FIGURE_READ_PEERS && is_sampled(report, store));
    }
    putchar('\n');
}

static void print_table(const struct report *report, const struct table *table)
{
    struct column columns[MAX_COLUMNS];
    size_t count = filled_columns(report, table, 0, report->stores.count, columns);
    if (count == 0)
        return;

    printf("\n%s\n%*s", table->title, NAME_WIDTH, "");
    for (size_t i = 0; i < count; i++)
        printf("%*s", CELL_WIDTH, columns[i].heading);
    putchar('\n');
    for (size_t store = 0; store < report->stores.count; store++)
        print_row(report, table, store, columns, count);
}

static void print_heading(const struct report *report)
{
    const struct job *job = &report->job;
    const char *pmix = PMIx_Get_version();
    printf("%.*s, %s job: %u ranks, %u on this node, each with %u keys%s of %u bytes\n",
           (int)strcspn(pmix, "(") - (strchr(pmix, '(') != NULL), pmix,
           job->simulated ? "simulated" : "real", job->ranks, job->local_ranks, job->keys,
           job->own_keys ? " of its own" : "", job->value_size);
    if (job->registration != REGISTER_MAPS)
        printf("Registered as by %s\n", job->registration == REGISTER_AS_PRRTE ? "PRRTE" : "Slurm");
    if (report->program) {
        fputs("The local ranks run ", stdout);
        text_print_quoted(stdout, *report->program, strlen(*report->program));
        putchar('\n');
    }
    if (job->readers > 1)
        printf("%u readers at once\n", job->readers);
    if (job->fences)
        printf("%u fences that each overwrite %" PRIu64 " bytes\n", job->fences,
               report_overwritten_bytes(report));
    if (report->repeats > 1)
        printf("Medians of %u runs\n", report->repeats);
    if (job->simulated)
        printf("shmstore: %s\n", *report->stores.plugin ? report->stores.plugin : "not installed");
}

static void print_notes(const struct report *report)
{
    putchar('\n');
    if (report->program)
        puts("The launch lasts from registration until every local rank has passed MPI_Init.");
    else if (!report->job.launch_only)
        puts("The floor is what it costs just to allocate a value, copy it and release it.");
    for (size_t store = 0; store < report->stores.count; store++) {
        const char *name = report->stores.names[store];
        double checked = report_figure(report, store, FIGURE_VALUES_CHECKED);
        if (report_error(report, store))
            printf("%s failed: %s\n", name, report_error(report, store));
        if (is_sampled(report, store))
            printf("~ %s read %.1f%% of the peers in time: extrapolated, and its memory may be "
                   "understated.\n",
                   name, report_figure(report, store, FIGURE_PEERS_READ));
        if (checked < 100)
            printf("%s had time for a full check of only %.1f%% of the job's values.\n", name,
                   checked);
    }
}

void report_print_tables(const struct report *report)
{
    print_heading(report);
    for (size_t i = 0; i < sizeof(tables) / sizeof(*tables); i++)
        print_table(report, &tables[i]);
    print_notes(report);
}
