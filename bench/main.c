/* get-latency has three roles: it compares the stores on a simulated job, it is each rank of that
 * job, or it is a rank of a real one. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "bench/host.h"
#include "bench/local_ranks.h"
#include "bench/phases.h"
#include "bench/program.h"
#include "bench/report.h"
#include "bench/supervise.h"
#include "common/usage.h"

static struct report report;

static void host_job_on(const char *folder, const void *store)
{
    static pmix_server_module_t upcalls = {.fence_nb = host_complete_fence};
    store_select(store);
    if (report.program) {
        program_run_job(folder, report.program);
    } else {
        host_start_server(folder, &upcalls);
        host_run_ranks(folder);
    }
}

static void run_store(size_t store, uint32_t repeat)
{
    const char *name = report.stores.names[store];
    struct outcome *outcome = &report.outcomes[store][repeat];
    /* One time limit is enough to wait, but a program that fails after its launch is measured. */
    if (report_error(&report, store) && isnan(report_figure(&report, store, FIGURE_LAUNCH)))
        return;

    char label[64];
    snprintf(label, sizeof(label), "[%zu/%zu] %s", repeat * report.stores.count + store + 1,
             report.repeats * report.stores.count, name);
    run_create(&report.job);
    supervise(host_job_on, name, label);
    *outcome = run->outcome;
    if (report.program && run->failed)
        program_explain_failure(name);
    if (run->fell_back)
        outcome_clear_figures(outcome);
}

static void choose_stores(const struct options *options)
{
    if (!stores_discover(&report.stores)) {
        fprintf(stderr, "get-latency: %s\n", run->outcome.error);
        exit(EXIT_FAILURE);
    }
    options_narrow_stores(options, &report.stores);
}

static int list_stores(void)
{
    for (size_t store = 0; store < report.stores.count; store++)
        puts(report.stores.names[store]);
    return finish_output(EXIT_SUCCESS);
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
    if (local.self.rank != 0)
        exit(EXIT_SUCCESS);
    report.job = run->job;
    report.outcomes[0][0] = run->outcome;
    stores_add(&report.stores, run->outcome.served_by);
}

static int print_report(bool json)
{
    if (json)
        report_print_json(&report);
    else
        report_print_tables(&report);
    for (size_t store = 0; store < report.stores.count; store++)
        if (report_error(&report, store))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (run_join()) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        run_rank();
        return EXIT_SUCCESS;
    }

    struct options options = options_parse(argc, argv);
    report.job = options.job;
    report.program = options.program;
    report.repeats = options.repeats;
    for (size_t store = 0; store < MAX_STORES; store++)
        for (uint32_t repeat = 0; repeat < report.repeats; repeat++)
            outcome_clear(&report.outcomes[store][repeat]);
    run_create(&options.job);
    if (options.job.simulated) {
        choose_stores(&options);
        if (options.list)
            return list_stores();
        compare_stores();
    } else {
        measure_real_job();
    }
    return finish_output(print_report(options.json));
}
