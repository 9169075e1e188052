#include "bench/options.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "dstore/size_text.h"

enum {
    EXIT_USAGE = 2,
    KIB = 1 << 10,
    MIB = 1 << 20,
    GIB = 1 << 30,
};

static const char help[] =
    "Usage: get-latency [OPTION]...\n"
    "Compare PMIx_Get under each gds component, on one node of a simulated job.\n"
    "Started by mpirun or srun, measure that real job instead.\n"
    "\n"
    "The job:\n"
    "  --ranks N          ranks in the job, up to 1M (default 16K) *\n"
    "  --local-ranks N    ranks on each node, up to 512 (default 8) *\n"
    "  --keys N           keys that each rank publishes, up to 10000 (default 4)\n"
    "  --value-size SIZE  bytes in each value, 8 to 16M (default 128)\n"
    "  --own-keys         give each rank key names that no other rank uses\n"
    "\n"
    "Further measurements:\n"
    "  --readers N        the speed of N threads, and of N processes, reading at once\n"
    "  --fences N         the memory after N more fences that overwrite values\n"
    "  --overwrite SIZE   how much each of those overwrites (default 512K)\n"
    "\n"
    "The run:\n"
    "  --stores A,B       the stores to compare (default: all that are present) *\n"
    "  --repeats N        run the stores in turn N times and report medians (default 1) *\n"
    "  --time-limit N     seconds for one run of one store (default 120) *\n"
    "  --read-limit N     seconds after which reading every peer stops, and is\n"
    "                     extrapolated (default 12)\n"
    "  --list             only name the stores that are present *\n"
    "  --json             print JSON instead of tables\n"
    "  --help, --version\n"
    "\n"
    "* Not for a real job. K, M and G are powers of 1024, in counts too.\n"
    "A simulated job holds at most 16M values and 1G of data.\n"
    "Exit status: 0 if all stores ran, 1 if one failed, 2 for a mistake in the options.\n";

__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    fprintf(stderr, "get-latency: %s\nTry 'get-latency --help'.\n", reason);
    exit(EXIT_USAGE);
}

static _Noreturn void print_and_exit(const char *text)
{
    fputs(text, stdout);
    exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static uint32_t parse_number(const char *option, uint32_t min, uint32_t max)
{
    uint64_t number;
    if (!ds_parse_size(optarg, &number) || number < min || number > max)
        refuse("--%s takes a whole number from %u to %u, not '%s'", option, min, max, optarg);
    return number;
}

/* Not a size: "2m" must not pass for 2,097,152 seconds. */
static uint32_t parse_seconds(const char *option)
{
    const uint32_t day = 24 * 60 * 60;
    if (strpbrk(optarg, "KkMmGgTtBb"))
        refuse("--%s takes a plain number of seconds, not '%s'", option, optarg);
    return parse_number(option, 1, day);
}

static const struct option long_options[] = {
    {"ranks", required_argument, NULL, 'r'},
    {"local-ranks", required_argument, NULL, 'l'},
    {"keys", required_argument, NULL, 'k'},
    {"value-size", required_argument, NULL, 'v'},
    {"own-keys", no_argument, NULL, 'o'},
    {"readers", required_argument, NULL, 'c'},
    {"fences", required_argument, NULL, 'f'},
    {"overwrite", required_argument, NULL, 'w'},
    {"stores", required_argument, NULL, 's'},
    {"repeats", required_argument, NULL, 'n'},
    {"time-limit", required_argument, NULL, 't'},
    {"read-limit", required_argument, NULL, 'p'},
    {"list", no_argument, NULL, 'L'},
    {"json", no_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

static void apply(struct options *options, int code, const char *name)
{
    struct job *job = &options->job;
    if (!job->simulated && strchr("rlsntL", code))
        refuse("--%s is for a simulated job, but a launcher has started this one", name);

    switch (code) {
    case 'r':
        job->ranks = parse_number(name, 1, MIB);
        break;
    case 'l':
        job->local_ranks = parse_number(name, 1, MAX_LOCAL_RANKS);
        break;
    case 'k':
        job->keys = parse_number(name, 1, 10000);
        break;
    case 'v':
        job->value_size = parse_number(name, sizeof(struct stamp), 16 * MIB);
        break;
    case 'o':
        job->own_keys = true;
        break;
    case 'c':
        job->readers = parse_number(name, 1, MAX_LOCAL_RANKS);
        break;
    case 'f':
        job->fences = parse_number(name, 0, MIB);
        break;
    case 'w':
        job->overwrite = parse_number(name, 1, GIB);
        break;
    case 's':
        options->stores = optarg;
        break;
    case 'n':
        options->repeats = parse_number(name, 1, MAX_REPEATS);
        break;
    case 't':
        job->time_limit = parse_seconds(name);
        break;
    case 'p':
        job->read_limit = parse_seconds(name);
        break;
    case 'L':
        options->list = true;
        break;
    case 'j':
        options->json = true;
        break;
    case 'V':
        print_and_exit("get-latency " SHMSTORE_VERSION "\n");
    default:
        print_and_exit(help);
    }
}

/* Fills in the defaults that depend on other options, and checks what no option decides alone. */
static void complete_job(struct job *job)
{
    if (job->overwrite && !job->fences)
        refuse("--overwrite needs --fences");
    if (!job->overwrite)
        job->overwrite = 512 * KIB;
    if (!job->local_ranks)
        job->local_ranks = MIN(8, job->ranks);
    if (!job->simulated)
        return;

    uint64_t values = (uint64_t)job->ranks * job->keys;
    if (job->local_ranks > job->ranks)
        refuse("%u local ranks do not fit in a job of %u", job->local_ranks, job->ranks);
    if (job->readers > job->local_ranks)
        refuse("%u readers need as many local ranks, not %u", job->readers, job->local_ranks);
    if (values > 16 * MIB || values * job->value_size > GIB)
        refuse("%u ranks with %u keys of %u bytes exceed the limit of 16M values and 1G of data",
               job->ranks, job->keys, job->value_size);
}

static bool has_launcher(void)
{
    return getenv("PMIX_NAMESPACE") && getenv("PMIX_RANK");
}

/* Otherwise each task would simulate a job of its own, and disturb the others. */
static void refuse_srun_without_pmix(void)
{
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (tasks && atoi(tasks) > 1)
        refuse("this job step has no PMIx server: use srun --mpi=pmix");
}

struct options options_parse(int argc, char **argv)
{
    struct options options = {
        .job = {.simulated = !has_launcher(),
                .ranks = 16 * KIB,
                .keys = 4,
                .value_size = 128,
                .readers = 1,
                .time_limit = 120,
                .read_limit = 12},
        .repeats = 1,
    };
    int code, index = 0;
    while ((code = getopt_long(argc, argv, ":h", long_options, &index)) != -1) {
        if (code == ':')
            refuse("%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
            refuse("unknown option '-%c'", optopt);
        if (code == '?')
            refuse("unknown or ambiguous option '%s'", argv[optind - 1]);
        apply(&options, code, long_options[index].name);
    }
    if (optind < argc)
        refuse("unexpected argument '%s'", argv[optind]);
    complete_job(&options.job);
    if (options.job.simulated)
        refuse_srun_without_pmix();
    return options;
}

static _Noreturn void refuse_store(const char *name, const struct stores *present)
{
    char list[MAX_STORES * (STORE_NAME_SIZE + 2)] = "", *end = list;
    for (size_t i = 0; i < present->count; i++)
        end += sprintf(end, "%s%s", i ? ", " : "", present->names[i]);
    refuse("there is no store '%s' here, only %s", name, list);
}

void options_narrow_stores(const struct options *options, struct stores *stores)
{
    if (!options->stores)
        return;
    const struct stores present = *stores;
    stores->count = 0;
    for (char *name = strtok(strdupa(options->stores), ", "); name; name = strtok(NULL, ", ")) {
        if (!stores_contain(&present, name))
            refuse_store(name, &present);
        stores_add(stores, name);
    }
    if (stores->count == 0)
        refuse_store(options->stores, &present);
}
