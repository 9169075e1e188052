/* operation-costs compares the CPU time of each operation under shmstore and hash, in two jobs
 * whose sizes are ten times apart. Each measurement has a fresh server and fresh ranks. */
#include <err.h>
#include <getopt.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "bench/operations/operation.h"
#include "bench/operations/report.h"
#include "bench/stores.h"
#include "bench/supervise.h"
#include "common/usage.h"

enum {
    LOCAL_RANKS = 8,
    MAX_REPEATS = 99,
};

static const char help[] =
    "Usage: operation-costs [--ranks N] [--repeats N] [--list] [OPERATION]...\n"
    "Compare the CPU time of operations off the common path under shmstore and hash.\n"
    "\n"
    "  --ranks N    ranks in the larger job, 160 to 128K (default 8000)\n"
    "  --repeats N  runs under each store, of which the cheapest counts (default 3)\n"
    "  --list       only name the operations\n"
    "\n"
    "Exit status: 1 if one failed under shmstore alone, or else 3 if one is marked.\n";

enum result {
    WITHIN_BOUNDS = EXIT_SUCCESS,
    FAILED = EXIT_FAILURE,
    MARKED = 3,
};

static const char operation_variable[] = "OPERATION_COSTS_NAME";
static uint32_t ranks[SIZE_COUNT] = {800, 8000}, repeats = 3;

/* Returns NULL after the last one. */
static const struct operation *operation_at(size_t index)
{
    static const struct operation *const lists[] = {get_operations, put_operations,
                                                    host_operations};
    for (size_t list = 0; list < sizeof(lists) / sizeof(*lists); list++)
        for (const struct operation *operation = lists[list]; operation->name; operation++)
            if (index-- == 0)
                return operation;
    return NULL;
}

static const struct operation *find_operation(const char *name)
{
    for (size_t i = 0; name && operation_at(i); i++)
        if (strcasecmp(name, operation_at(i)->name) == 0)
            return operation_at(i);
    refuse_usage("there is no operation '%s'; --list names them", name);
}

static void create_run(uint32_t job_ranks, bool own_keys)
{
    run_create(&(struct job){.simulated = true,
                             .own_keys = own_keys,
                             .registration = REGISTER_AS_PRRTE,
                             .ranks = job_ranks,
                             .local_ranks = LOCAL_RANKS,
                             .keys = 4,
                             .value_size = 128,
                             .time_limit = 60});
}

static void serve(const char *folder, const void *store)
{
    store_select(store);
    operation_serve(folder, find_operation(getenv(operation_variable)));
}

/* Other work on the machine only ever adds CPU time, through the caches and cores that it shares.
 */
static struct cpu_cost least_cost(const struct cpu_cost *costs)
{
    struct cpu_cost least = *costs;
    for (uint32_t i = 1; i < repeats; i++) {
        least.ranks = MIN(least.ranks, costs[i].ranks);
        least.server = MIN(least.server, costs[i].server);
    }
    return least;
}

static enum result compare(const struct operation *operation)
{
    static const char *const stores[] = {"hash", SHMSTORE};
    struct comparison comparison;
    setenv(operation_variable, operation->name, true);
    for (enum size size = SMALL; size < SIZE_COUNT; size++) {
        struct cpu_cost costs[2][MAX_REPEATS] = {0};
        for (uint32_t turn = 0; turn < 2 * repeats; turn++) {
            const char *store = stores[turn % 2];
            create_run(ranks[size], operation->setting == WITH_OWN_KEYS);
            supervise(serve, store, operation->name);
            if (run->failed) {
                /* What this libpmix cannot do with its own store is not shmstore's failure. */
                comparison_print_failure(operation->name, store, run->outcome.error);
                return turn % 2 == 0 ? WITHIN_BOUNDS : FAILED;
            }
            costs[turn % 2][turn / 2] = run->cost;
        }
        comparison.hash[size] = least_cost(costs[0]);
        comparison.shmstore[size] = least_cost(costs[1]);
    }
    return comparison_print(operation->name, &comparison) ? MARKED : WITHIN_BOUNDS;
}

static void parse_options(int argc, char **argv)
{
    static const struct option options[] = {{"ranks", required_argument, NULL, 'r'},
                                            {"repeats", required_argument, NULL, 'n'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        refuse_bad_option(code, argv);
        if (code == 'r') {
            ranks[LARGE] = parse_count("ranks", optarg, 20 * LOCAL_RANKS, 128 << 10);
            ranks[SMALL] = ranks[LARGE] / 10;
        } else if (code == 'n') {
            repeats = parse_count("repeats", optarg, 1, MAX_REPEATS);
        } else {
            for (size_t i = 0; code == 'l' && operation_at(i); i++)
                puts(operation_at(i)->name);
            fputs(code == 'h' ? help : "", stdout);
            exit(finish_output(EXIT_SUCCESS));
        }
    }
    for (int i = optind; i < argc; i++)
        find_operation(argv[i]);
}

static void require_plugin(void)
{
    struct stores stores;
    create_run(ranks[SMALL], false);
    if (!stores_discover(&stores))
        errx(EXIT_FAILURE, "%s", run->outcome.error);
    if (!stores_contain(&stores, SHMSTORE))
        errx(EXIT_FAILURE, "the plugin is neither in ../lib/pmix nor on libpmix's search path");
}

/* Waking a process on another CPU costs more than most operations, and would happen by chance. */
static void use_one_cpu(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    if (sched_setaffinity(0, sizeof(cpus), &cpus) != 0)
        err(EXIT_FAILURE, "cannot keep to one CPU");
}

int main(int argc, char **argv)
{
    if (run_join()) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        operation_run_rank(find_operation(getenv(operation_variable)));
        return EXIT_SUCCESS;
    }
    parse_options(argc, argv);
    require_plugin();
    use_one_cpu();
    setenv("PMIX_MCA_gds_shmstore_quiet", "1", false);

    comparison_print_heading(ranks);
    enum result worst = WITHIN_BOUNDS;
    size_t named = argc - optind;
    for (size_t i = 0; named ? i < named : operation_at(i) != NULL; i++) {
        fflush(stdout);
        enum result result = compare(named ? find_operation(argv[optind + i]) : operation_at(i));
        if (worst != FAILED && result != WITHIN_BOUNDS)
            worst = result;
    }
    return finish_output(worst);
}
