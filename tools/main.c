#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/commands.h"
#include "tools/libpmix.h"

#define COMMAND_NAMES "enable, disable, run, compare, check, ls, dump and report"

static const char help[] =
    "Usage: shmstore enable [--user] [--pmix PREFIX]\n"
    "       shmstore disable [--user] [--pmix PREFIX] [--all]\n"
    "       shmstore run [--trace] [--] COMMAND [ARGUMENT]...\n"
    "       shmstore compare [--pairs N] [--json] [--] COMMAND [ARGUMENT]...\n"
    "       shmstore check [--json | --quiet]\n"
    "       shmstore ls [OPTION]...\n"
    "       shmstore dump [OPTION]... NSPACE [RANK [KEY]]\n"
    "       shmstore report [--json] [--since TIME] [--until TIME] [FILE]...\n"
    "\n"
    "  enable   switch shmstore on for every job on this machine\n"
    "  disable  switch it off again\n"
    "  run      run one launcher, such as mpirun, with shmstore switched on\n"
    "  compare  run a launch line with shmstore off and on, and print the time to the\n"
    "           end of MPI_Init or PMIx_Init, and the memory on each node\n"
    "  check    run a tiny job, and give the cause and the cure of each problem;\n"
    "           under srun or mpirun, check that launcher's server\n"
    "  ls       list this node's namespaces that you may see\n"
    "  dump     print a namespace's values; RANK is a number, or one of\n"
    "           job, node, app, session and all\n"
    "  report   sum up the servers' logs of jobs, or standard input\n"
    "\n"
    "  --user         switch only your own jobs, under every PMIx\n"
    "  --all          disable every PMIx for which this shmstore was enabled\n"
    "  --pmix PREFIX  switch the PMIx that is installed there\n"
    "  --trace        have each rank list its gets that were not direct\n"
    "  --pairs N      run the line N times each way (default 3)\n"
    "  --json         print JSON\n"
    "  --quiet        print only a problem, in one line\n"
    "  --since TIME   count only the records from then on, as in 2027-01-02, today or 7d\n"
    "  --until TIME   count only the records up to then\n"
    "  --server PID   ask only this PMIx server\n"
    "  --timeout N    stop searching the servers after N seconds (default 30)\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 for success, 1 for a problem or nothing to dump, 2 for a mistake in\n"
    "the arguments. run gives COMMAND's, or 125 to 127 if it could not be started.\n";

static const struct command {
    const char *name;
    int (*run)(const struct invocation *invocation);
    const char *options; /* the letters of long_options that it takes */
    const char *needs;   /* its first operand, unless that is optional */
    int max_operands;
} commands[] = {
    {"enable", command_enable, "up", NULL, 0},
    {"disable", command_disable, "upa", NULL, 0},
    {"run", command_run, "r", "a command", INT_MAX},
    {"compare", command_compare, "jP", "a command", INT_MAX},
    {"check", command_check, "jq", NULL, 0},
    {"ls", command_ls, "jst", NULL, 0},
    {"dump", command_dump, "jst", "a namespace", 3},
    {"report", command_report, "jSU", NULL, INT_MAX},
    {"compare-daemon", command_compare_daemon, "", "off or on", INT_MAX},
    {"check-server", command_check_server, "", "a folder", 1},
    {"check-rank", command_check_rank, "", "a state", 1},
};

static const struct option long_options[] = {
    {"user", no_argument, NULL, 'u'},         {"all", no_argument, NULL, 'a'},
    {"pmix", required_argument, NULL, 'p'},   {"json", no_argument, NULL, 'j'},
    {"server", required_argument, NULL, 's'}, {"timeout", required_argument, NULL, 't'},
    {"help", no_argument, NULL, 'h'},         {"version", no_argument, NULL, 'V'},
    {"quiet", no_argument, NULL, 'q'},        {"since", required_argument, NULL, 'S'},
    {"until", required_argument, NULL, 'U'},  {"trace", no_argument, NULL, 'r'},
    {"pairs", required_argument, NULL, 'P'},  {0},
};

unsigned long parse_number(const char *text, unsigned long min, unsigned long max, const char *what)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < min || number > max)
        refuse_usage("'%s' is not %s", text, what);
    return number;
}

static _Noreturn void show_version(void)
{
    printf("shmstore %s, built for PMIx %s\n", SHMSTORE_VERSION, libpmix_version_built_for());
    exit(finish_output(EXIT_SUCCESS));
}

static bool takes_command_line(const struct command *command)
{
    return command->run == command_run || command->run == command_compare ||
           command->run == command_compare_daemon;
}

/* With no command yet, or one that takes a command line, options end at the first operand. */
static struct invocation parse(const struct command *command, int argc, char **argv)
{
    struct invocation invocation = {.timeout = 30, .pairs = 3};
    const char *letters = !command || takes_command_line(command) ? "+:h" : ":h";
    optind = 0;
    for (int letter, index;
         (letter = getopt_long(argc, argv, letters, long_options, &index)) > 0;) {
        if (letter == 'h') {
            fputs(help, stdout);
            exit(finish_output(EXIT_SUCCESS));
        }
        if (letter == 'V')
            show_version();
        refuse_bad_option(letter, argv);
        if (!command)
            refuse_usage("--%s belongs after the command", long_options[index].name);
        if (!strchr(command->options, letter))
            refuse_usage("%s does not take --%s", command->name, long_options[index].name);
        if (letter == 's')
            invocation.server = parse_number(optarg, 1, INT_MAX, "a process id");
        if (letter == 't')
            invocation.timeout = parse_number(optarg, 1, INT_MAX, "a number of seconds");
        if (letter == 'P')
            invocation.pairs = parse_count("pairs", optarg, 1, MAX_PAIRS);
        if (letter == 'p')
            invocation.pmix = optarg;
        if (letter == 'S')
            invocation.since = optarg;
        if (letter == 'U')
            invocation.until = optarg;
        invocation.all |= letter == 'a';
        invocation.quiet |= letter == 'q';
        invocation.user |= letter == 'u';
        invocation.trace |= letter == 'r';
        invocation.json |= letter == 'j';
    }
    invocation.count = argc - optind;
    invocation.operands = argv + optind;
    return invocation;
}

static const struct command *find_command(const char *name)
{
    if (!name)
        refuse_usage("a command is missing: the choices are " COMMAND_NAMES);
    for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    refuse_usage("'%s' is not one of " COMMAND_NAMES, name);
}

int main(int argc, char **argv)
{
    struct invocation outer = parse(NULL, argc, argv);
    const struct command *command = find_command(outer.operands[0]);
    struct invocation invocation = parse(command, outer.count, outer.operands);
    if (command->needs && invocation.count == 0)
        refuse_usage("%s needs %s", command->name, command->needs);
    if (invocation.count > command->max_operands)
        refuse_usage("unexpected argument '%s'", invocation.operands[command->max_operands]);
    return finish_output(command->run(&invocation));
}
