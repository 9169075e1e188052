#include "tests/host/launch.h"

#include <ftw.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/host/must.h"

static const char usage[] =
    "usage: launch [OPTION...] -- COMMAND [ARGUMENT...]\n"
    "Runs COMMAND as the ranks of a job, under one real PMIx server process per node.\n"
    "\n"
    "  --nodes N         servers, named node0, node1 and so on (1)\n"
    "  --ranks N         ranks on each node, on average (2)\n"
    "  --layout LAYOUT   block, round-robin, uneven or scattered (block)\n"
    "  --apps N          apps, which split the ranks evenly (1)\n"
    "  --style STYLE     register the job with: arrays, lone (keys) or maps (arrays);\n"
    "                    or as orte, prrte or slurm does (launchers.h)\n"
    "  --login-node      add a server without ranks, as node0\n"
    "  --quirk QUIRK     sparse, colliding, aliases, odd-ids, reversed, minimal,\n"
    "                    large-apps, renamed, domains, job-array or no-maps (job.h)\n"
    "  --nspace NAME     the job's namespace (job)\n"
    "  --uid N           run ranks and tools with this user and group id; needs root\n"
    "  --tool COMMAND    also run this shell command on each node, not as a rank\n"
    "  --modex-log FILE  append 'NODE NSPACE RANK' for each direct-modex request\n"
    "  --deadline N      kill everything after N seconds, and exit with 124 (60)\n"
    "  --keep-going      let the others run on when a rank or a server fails\n"
    "\n"
    "The exit status is that of the first process to fail; 128 + N for signal N.\n"
    "Ranks and tools find LAUNCH_NODE, LAUNCH_SERVER_PID, LAUNCH_PMIX_VERSION\n"
    "and PMIX_SERVER_TMPDIR set.\n"
    "PMIx_Spawn spreads the first app's command over the nodes, as NSPACE.NODE.COUNT.\n"
    "PMIx_Job_control makes calls in the caller's server: see requests.h.\n";

static void fail_usage(void)
{
    fputs(usage, stderr);
    exit(2);
}

static unsigned parse_number(const char *text, unsigned long max)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (*end || number < 1 || number > max)
        errx(2, "'%s' is not a number from 1 to %lu", text, max);
    return number;
}

static enum job_style parse_style(const char *text)
{
    static const char *const names[] = {
        [JOB_ARRAYS] = "arrays", [JOB_LONE_KEYS] = "lone", [JOB_MAPS_ONLY] = "maps",
        [JOB_ORTE] = "orte",     [JOB_PRRTE] = "prrte",    [JOB_SLURM] = "slurm"};
    for (size_t style = 0; style < sizeof names / sizeof *names; style++)
        if (strcmp(text, names[style]) == 0)
            return style;
    errx(2, "no style is called '%s'", text);
}

static enum job_quirk parse_quirk(const char *text)
{
    static const char *const names[] = {"sparse",   "colliding", "aliases",    "odd-ids",
                                        "reversed", "minimal",   "large-apps", "renamed",
                                        "domains",  "job-array", "no-maps"};
    for (size_t bit = 0; bit < sizeof names / sizeof *names; bit++)
        if (strcmp(text, names[bit]) == 0)
            return 1 << bit;
    errx(2, "no quirk is called '%s'", text);
}

static void set_option(struct options *options, int letter, char *argument)
{
    switch (letter) {
    case 'n':
        options->nodes = parse_number(argument, MAX_NODES);
        break;
    case 'r':
        options->job.ranks_per_node = parse_number(argument, UINT16_MAX);
        break;
    case 'a':
        options->job.apps = parse_number(argument, UINT8_MAX);
        break;
    case 's':
        options->job.style = parse_style(argument);
        break;
    case 'l':
        options->job.layout = layout_named(argument);
        break;
    case 'L':
        options->job.first_node = 1;
        break;
    case 'q':
        options->job.quirks |= parse_quirk(argument);
        break;
    case 'N':
        PMIX_LOAD_NSPACE(options->job.nspace, argument);
        break;
    case 'u':
        options->job.uid = options->job.gid = parse_number(argument, INT_MAX);
        break;
    case 't':
        options->tool = argument;
        break;
    case 'm':
        options->modex_log = argument;
        break;
    case 'd':
        options->deadline = parse_number(argument, INT_MAX);
        break;
    case 'k':
        options->keep_going = true;
        break;
    default:
        fail_usage();
    }
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"nodes", required_argument, NULL, 'n'},     {"ranks", required_argument, NULL, 'r'},
        {"apps", required_argument, NULL, 'a'},      {"style", required_argument, NULL, 's'},
        {"layout", required_argument, NULL, 'l'},    {"login-node", no_argument, NULL, 'L'},
        {"quirk", required_argument, NULL, 'q'},     {"nspace", required_argument, NULL, 'N'},
        {"uid", required_argument, NULL, 'u'},       {"tool", required_argument, NULL, 't'},
        {"modex-log", required_argument, NULL, 'm'}, {"deadline", required_argument, NULL, 'd'},
        {"keep-going", no_argument, NULL, 'k'},      {0},
    };
    struct options options = {
        .job =
            {.nspace = "job", .ranks_per_node = 2, .apps = 1, .uid = geteuid(), .gid = getegid()},
        .nodes = 1,
        .deadline = 60,
    };
    for (int letter; (letter = getopt_long(argc, argv, "+", known, NULL)) != -1;)
        set_option(&options, letter, optarg);
    options.job.size = options.nodes * options.job.ranks_per_node;
    options.job.universe = 2 * options.job.size;
    options.nodes += options.job.first_node;
    options.command = argv + optind;
    if (optind == argc || options.job.apps > options.job.size || options.nodes > MAX_NODES)
        fail_usage();
    if (options.job.style == JOB_SLURM && options.job.first_node > 0)
        errx(2, "Slurm starts no server on a node without ranks");
    return options;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    setvbuf(stderr, NULL, _IOLBF, 0); /* so that the lines of several processes do not mix */

    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/launch.XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (!mkdtemp(folder) || chmod(folder, 0755) != 0)
        err(1, "%s", folder);
    options.folder = folder;

    int exit_code = hub_run(&options);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return exit_code;
}
