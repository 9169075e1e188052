/* get-latency has three roles: it compares the stores on a simulated job, it is each rank of that
 * job, or it is a rank of a real one. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "bench/host.h"
#include "bench/phases.h"
#include "bench/report.h"
#include "bench/supervise.h"
#include "bench/team.h"

static struct report report;

static void host_job_on(const char *folder, const void *store)
{
    store_select(store);
    host_run_job(folder);
}

static void run_store(size_t store, uint32_t repeat)
{
    const char *name = report.stores.names[store];
    struct outcome *outcome = &report.outcomes[store][repeat];
    outcome_clear(outcome);
    if (report_error(&report, store))
        return; /* one time limit is enough to wait */

    char label[64];
    snprintf(label, sizeof(label), "[%zu/%zu] %s", repeat * report.stores.count + store + 1,
             report.repeats * report.stores.count, name);
    board_create(&report.job);
    supervise(host_job_on, name, label);
    *outcome = board->outcome;
    if (board->fell_back)
        outcome_clear_figures(outcome);
}

static void choose_stores(const struct options *options)
{
    if (!stores_discover(&report.stores)) {
        fprintf(stderr, "get-latency: %s\n", board->outcome.error);
        exit(EXIT_FAILURE);
    }
    options_narrow_stores(options, &report.stores);
}

static int list_stores(void)
{
    for (size_t store = 0; store < report.stores.count; store++)
        puts(report.stores.names[store]);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void compare_stores(void)
{
    for (uint32_t repeat = 0; repeat < report.repeats; repeat++)
        for (size_t store = 0; store < report.stores.count; store++)
            run_store(store, repeat);
}

static void measure_real_job(void)
{
    run_rank();
    if (team.me.rank != 0)
        exit(EXIT_SUCCESS);
    report.job = board->job;
    report.outcomes[0][0] = board->outcome;
    stores_add(&report.stores, board->outcome.served_by);
}

static int print_report(bool json)
{
    if (json)
        report_print_json(&report);
    else
        report_print_tables(&report);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "get-latency: cannot write the report: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    for (size_t store = 0; store < report.stores.count; store++)
        if (report_error(&report, store))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (board_join()) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        run_rank();
        return EXIT_SUCCESS;
    }

    struct options options = options_parse(argc, argv);
    report.job = options.job;
    report.repeats = options.repeats;
    board_create(&options.job);
    if (options.job.simulated) {
        choose_stores(&options);
        if (options.list)
            return list_stores();
        compare_stores();
    } else {
        measure_real_job();
    }
    return print_report(options.json);
}
