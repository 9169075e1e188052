#include "bench/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/usage.h"

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    GIB = 1 << 30,
};

static const char help[] =
    "Usage: get-latency [OPTION]... [-- PROGRAM [ARGUMENT]...]\n"
    "Compare launch time, memory and PMIx_Get under each gds component, on one node\n"
    "of a simulated job. With an MPI PROGRAM, run that as the node's ranks. *\n"
    "Started by mpirun or srun, measure that real job instead.\n"
    "\n"
    "The job:\n"
    "  --ranks N          ranks in the job, up to 1M (default 16K) *\n"
    "  --local-ranks N    ranks on each node, up to 512 (default 8) *\n"
    "  --keys N           keys that each rank publishes, up to 10000 (default 4)\n"
    "  --value-size SIZE  bytes in each value, 8 to 16M (default 128)\n"
    "  --own-keys         give each rank key names that no other rank uses\n"
    "  --register-as HOW  maps, prrte or slurm: the keys that describe the job\n"
    "                     (default maps, or prrte with a PROGRAM) *\n"
    "\n"
    "What is measured:\n"
    "  --register-only    only registration; no rank is started *\n"
    "  --launch-only      only registration, PMIx_Init, the fence and the memory\n"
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

static _Noreturn void print_and_exit(const char *text)
{
    fputs(text, stdout);
    exit(finish_output(EXIT_SUCCESS));
}

/* Not a size: "2m" must not pass for 2,097,152 seconds. */
static uint32_t parse_seconds(const char *option)
{
    const uint32_t day = 24 * 60 * 60;
    if (strpbrk(optarg, "KkMmGgTtBb"))
        refuse_usage("--%s takes a plain number of seconds, not '%s'", option, optarg);
    return parse_count(option, optarg, 1, day);
}

static enum registration parse_registration(void)
{
    char word[8], rest;
    if (sscanf(optarg, "%7s %c", word, &rest) == 1)
        for (enum registration way = 0; way < REGISTRATION_COUNT; way++)
            if (strcasecmp(word, registration_names[way]) == 0)
                return way;
    refuse_usage("--register-as takes maps, prrte or slurm, not '%s'", optarg);
}

static const struct option long_options[] = {
    {"ranks", required_argument, NULL, 'r'},
    {"local-ranks", required_argument, NULL, 'l'},
    {"keys", required_argument, NULL, 'k'},
    {"value-size", required_argument, NULL, 'v'},
    {"own-keys", no_argument, NULL, 'o'},
    {"register-as", required_argument, NULL, 'a'},
    {"register-only", no_argument, NULL, 'g'},
    {"launch-only", no_argument, NULL, 'q'},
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
    if (!job->simulated && strchr("rlsntLag", code))
        refuse_usage("--%s is for a simulated job, but a launcher has started this one", name);

    switch (code) {
    case 'r':
        job->ranks = parse_count(name, optarg, 1, MIB);
        break;
    case 'l':
        job->local_ranks = parse_count(name, optarg, 1, MAX_LOCAL_RANKS);
        break;
    case 'k':
        job->keys = parse_count(name, optarg, 1, 10000);
        break;
    case 'v':
        job->value_size = parse_count(name, optarg, sizeof(struct stamp), 16 * MIB);
        break;
    case 'o':
        job->own_keys = true;
        break;
    case 'a':
        job->registration = parse_registration();
        options->has_registration = true;
        break;
    case 'g':
        job->register_only = job->launch_only = true;
        break;
    case 'q':
        job->launch_only = true;
        break;
    case 'c':
        job->readers = parse_count(name, optarg, 1, MAX_LOCAL_RANKS);
        break;
    case 'f':
        job->fences = parse_count(name, optarg, 0, MIB);
        break;
    case 'w':
        job->overwrite = parse_count(name, optarg, 1, GIB);
        break;
    case 's':
        options->stores = optarg;
        break;
    case 'n':
        options->repeats = parse_count(name, optarg, 1, MAX_REPEATS);
        break;
    case 't':
        job->time_limit = job->program_limit = parse_seconds(name);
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
        refuse_usage("--overwrite needs --fences");
    if (job->launch_only && (job->fences || job->readers > 1))
        refuse_usage("--readers and --fences do not go with a measurement of the launch alone");
    if (!job->overwrite)
        job->overwrite = 512 * KIB;
    if (!job->local_ranks)
        job->local_ranks = MIN(8, job->ranks);
    if (!job->simulated)
        return;

    uint64_t values = (uint64_t)job->ranks * job->keys;
    if (job->local_ranks > job->ranks)
        refuse_usage("%u local ranks do not fit in a job of %u", job->local_ranks, job->ranks);
    if (job->readers > job->local_ranks)
        refuse_usage("%u readers need as many local ranks, not %u", job->readers, job->local_ranks);
    if (values > 16 * MIB || values * job->value_size > GIB)
        refuse_usage(
            "%u ranks with %u keys of %u bytes exceed the limit of 16M values and 1G of data",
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
        refuse_usage("this job step has no PMIx server: use srun --mpi=pmix");
}

static void take_program(struct options *options, char **words)
{
    if (strcmp(words[-1], "--") != 0)
        refuse_usage("unexpected argument '%s': a program must follow '--'", *words);
    if (!options->job.simulated)
        refuse_usage("a program is for a simulated job, but a launcher has started this one");
    if (options->job.register_only)
        refuse_usage("--register-only starts no program");
    options->program = words;
    options->job.launch_only = true;
    if (!options->has_registration)
        options->job.registration = REGISTER_AS_PRRTE;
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
                .read_limit = 12,
                .program_limit = 10},
        .repeats = 1,
    };
    int code, index = 0;
    while ((code = getopt_long(argc, argv, "+:h", long_options, &index)) != -1) {
        refuse_bad_option(code, argv);
        apply(&options, code, long_options[index].name);
    }
    if (optind < argc)
        take_program(&options, argv + optind);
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
    refuse_usage("there is no store '%s' here, only %s", name, list);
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
