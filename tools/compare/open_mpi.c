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

/* Returns the word that runs mpirun, or the NULL at the end. */
static char **find_launcher(char **words)
{
    while (*words && !is_launcher(*words))
        words++;
    return words;
}

static char *prefix_of(const char *launcher)
{
    char *program = find_program(launcher ?: "mpirun", getenv("PATH") ?: "/usr/bin");
    char *prefix = text_format("%s", program ? dirname(dirname(program)) : "");
    free(program);
    return prefix;
}

/* Our variables would outrank a parameter file's setting. Returns its value, or NULL. */
static const char *value_in_files(const char *launcher, const char *parameter)
{
    char *prefix = prefix_of(launcher);
    const char *home = getenv("HOME") ?: "";
    const char *const places[][2] = {
        {home, ".openmpi/mca-params.conf"},          {home, ".prte/mca-params.conf"},
        {prefix, "etc/openmpi-mca-params.conf"},     {prefix, "etc/prte-mca-params.conf"},
        {"/etc", "openmpi/openmpi-mca-params.conf"}, {"/etc", "prte/prte-mca-params.conf"},
    };
    const struct setting *setting = NULL;
    for (size_t i = 0; i < sizeof(places) / sizeof(*places) && !setting; i++) {
        char *path = text_format("%s/%s", places[i][0], places[i][1]);
        struct parameter_file file = parameter_file_read(path);
        setting = parameter_file_find(&file, parameter);
        free(path);
    }
    free(prefix);
    return setting ? setting->value : NULL;
}

void open_mpi_start_daemons_through(char **words, const char *agent)
{
    static const struct runtime {
        const char *variable, *daemon;
    } runtimes[] = {{"OMPI_MCA_orte_launch_agent", "orted"},
                    {"PRTE_MCA_prte_launch_agent", "prted"}};
    const char *launcher = *find_launcher(words);
    for (size_t i = 0; i < sizeof(runtimes) / sizeof(*runtimes); i++) {
        if (value_in_files(launcher, runtimes[i].variable + strlen("OMPI_MCA_")))
            continue;
        char *value = text_format("%s %s", agent, runtimes[i].daemon);
        setenv(runtimes[i].variable, value, false);
        free(value);
    }
}

static char **find_word(char **words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words ? words : NULL;
}

static char *with_entry(const char *list, const char *variable)
{
    const char *delimiter = getenv(LIST_VARIABLE "_delimiter") ?: ";";
    return text_format("%s%s%s", list, *list ? delimiter : "", variable);
}

static bool extend_list_in_words(char **launcher, const char *variable)
{
    char **name = find_word(launcher, LIST_PARAMETER);
    if (!name || !name[1])
        return false;
    char *longer = with_entry(name[1], variable);
    free(name[1]);
    name[1] = longer;
    return true;
}

static bool extend_list_in_environment(char **launcher, const char *variable)
{
    const char *list = getenv(LIST_VARIABLE);
    /* Open MPI 5 accepts -x beside a list that is in a file. */
    if (!list && !find_word(launcher, "-x"))
        list = value_in_files(*launcher, LIST_PARAMETER);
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
    char **launcher = find_launcher(words);
    if (!*launcher)
        return words;
    /* mpirun refuses -x if the user has this list. */
    if (extend_list_in_words(launcher, variable))
        return words;
    if (extend_list_in_environment(launcher, variable))
        return words;
    return add_option(words, launcher, variable);
}
