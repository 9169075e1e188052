#include "tools/compare/open_mpi.h"

#include <err.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"
#include "tools/command_line.h"
#include "tools/parameter_file.h"

#define LIST_PARAMETER "mca_base_env_list"
#define LIST_VARIABLE "OMPI_MCA_" LIST_PARAMETER

static const struct runtime {
    const char *variable_prefix, *agent_parameter, *daemon;
    const char *user_file, *system_file;
} runtimes[] = {
    {"OMPI_MCA_", "orte_launch_agent", "orted", ".openmpi/mca-params.conf",
     "/etc/openmpi/openmpi-mca-params.conf"},
    {"PRTE_MCA_", "prte_launch_agent", "prted", ".prte/mca-params.conf",
     "/etc/prte/prte-mca-params.conf"},
};

static bool file_sets(const char *path, const char *parameter)
{
    struct parameter_file file = parameter_file_read(path);
    return parameter_file_find(&file, parameter) != NULL;
}

/* An agent on the command line outranks our variable, but one in a file does not. */
static bool has_agent_in_file(const struct runtime *runtime)
{
    char *user_file = text_format("%s/%s", getenv("HOME") ?: "", runtime->user_file);
    bool has_one = file_sets(user_file, runtime->agent_parameter) ||
                   file_sets(runtime->system_file, runtime->agent_parameter);
    free(user_file);
    return has_one;
}

void open_mpi_start_daemons_through(const char *agent)
{
    for (size_t i = 0; i < sizeof(runtimes) / sizeof(*runtimes); i++) {
        const struct runtime *runtime = &runtimes[i];
        if (has_agent_in_file(runtime))
            continue;
        char *variable = text_format("%s%s", runtime->variable_prefix, runtime->agent_parameter);
        char *value = text_format("%s %s", agent, runtime->daemon);
        setenv(variable, value, false);
        free(value);
        free(variable);
    }
}

static bool has_ompi_info_beside(const char *program)
{
    char *path = text_format("%s/ompi_info", dirname(strdupa(program)));
    bool has_it = access(path, X_OK) == 0;
    free(path);
    return has_it;
}

/* Other MPIs have an mpirun too. All the names of Open MPI's are links to one of these files. */
static bool is_launcher(const char *word)
{
    char *program = find_program(word, getenv("PATH") ?: "/usr/bin");
    if (!program)
        return false;
    const char *name = strrchr(program, '/') + 1;
    bool is_one = strcmp(name, "orterun") == 0 || strcmp(name, "prte") == 0 ||
                  strcmp(name, "prterun") == 0 || strcmp(name, "mpirun.openmpi") == 0 ||
                  (strcmp(name, "mpirun") == 0 && has_ompi_info_beside(program));
    free(program);
    return is_one;
}

static char *with_entry(const char *list, const char *variable)
{
    const char *delimiter = getenv(LIST_VARIABLE "_delimiter") ?: ";";
    return text_format("%s%s%s", list, *list ? delimiter : "", variable);
}

/* mpirun refuses -x beside this list. Returns whether the user has one. */
static bool extend_list(char **launcher, const char *variable)
{
    for (char **word = launcher; word[0] && word[1]; word++) {
        if (strcmp(word[0], LIST_PARAMETER) != 0)
            continue;
        char *longer = with_entry(word[1], variable);
        free(word[1]);
        word[1] = longer;
        return true;
    }
    const char *list = getenv(LIST_VARIABLE);
    if (!list)
        return false;
    char *longer = with_entry(list, variable);
    setenv(LIST_VARIABLE, longer, true);
    free(longer);
    return true;
}

/* An option holds only for its own app, and a colon starts the next. */
static char **add_option(char **words, char *const *launcher, const char *variable)
{
    size_t count = 0;
    while (words[count])
        count++;
    char **longer = calloc(3 * count + 1, sizeof(*longer)), **end = longer;
    if (!longer)
        errx(EXIT_FAILURE, "out of memory");
    for (char **word = words; *word; word++) {
        *end++ = *word;
        if (word == launcher || (word > launcher && strcmp(*word, ":") == 0)) {
            *end++ = text_format("-x");
            *end++ = text_format("%s", variable);
        }
    }
    free(words);
    return longer;
}

char **open_mpi_forward(char **words, const char *variable)
{
    char **launcher = words;
    while (*launcher && !is_launcher(*launcher))
        launcher++;
    if (!*launcher || extend_list(launcher, variable))
        return words;
    return add_option(words, launcher, variable);
}
