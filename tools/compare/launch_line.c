#include "tools/compare/launch_line.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapter/selection.h"
#include "common/text.h"
#include "probe/protocol.h"
#include "tools/compare/open_mpi.h"
#include "tools/launcher_environment.h"
#include "tools/settings.h"

#define PRELOAD_VARIABLE "LD_PRELOAD"

static char *find_probe(void)
{
    if (access(loader_beside_program(), R_OK) != 0)
        err(EXIT_FAILURE, "cannot use %s", loader_beside_program());
    char *probe = beside_loader(loader_beside_program(), PROBE_FILE);
    if (access(probe, R_OK) != 0)
        err(EXIT_FAILURE, "cannot use %s", probe);
    if (strpbrk(probe, " :"))
        errx(EXIT_FAILURE, "cannot use %s: LD_PRELOAD cannot name a path with a space or a colon",
             probe);
    return probe;
}

/* The probe comes last, since a sanitizer's library insists on being the first. */
static char *with_probe(const char *list, const char *probe)
{
    return text_format("%s%s%s", list, *list ? ":" : "", probe);
}

/* A list after env or -x would replace the one in the environment. */
static char **preload_probe(char *const *command)
{
    char *probe = find_probe(), *list = with_probe(getenv(PRELOAD_VARIABLE) ?: "", probe);
    setenv(PRELOAD_VARIABLE, list, true);
    char **words = text_copy_list(command);
    for (char **word = words; *word; word++) {
        if (!variable_value(*word, PRELOAD_VARIABLE))
            continue;
        char *longer = with_probe(*word, probe);
        free(*word);
        *word = longer;
    }
    free(list);
    free(probe);
    return words;
}

/* A list that names shmstore is there to switch it on, so libpmix's default takes its place. */
static char *without_shmstore(const char *list)
{
    if (!*list || names_shmstore(list))
        return text_format("^shmstore");
    return text_format("%s%s", list, gds_leaves_out_shmstore(list) ? "" : ",shmstore");
}

static void switch_off(void)
{
    char *stores = without_shmstore(settings_find("gds").value);
    setenv(SELECTION_VARIABLE, stores, true);
    setenv(PROBE_STORES_VARIABLE, stores, true);
    free(stores);
}

static void switch_on(const struct location *location, char *const *command)
{
    unsetenv(PROBE_STORES_VARIABLE);
    if (!switch_on_for_command(location, command))
        exit(EXIT_FAILURE);
}

/* env cannot be the agent: when one prted starts another, it cuts the agent off at the first '='.
 */
static void reach_other_nodes(char **words, enum setting_of_run setting)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *agent = text_format("%s compare-daemon %s", self ?: "shmstore", name_of_setting(setting));
    open_mpi_start_daemons_through(words, agent);
    free(agent);
    free(self);
}

static struct launch_line take_line(char *const *command, enum setting_of_run setting)
{
    char **words = preload_probe(command);
    reach_other_nodes(words, setting);
    words = open_mpi_forward(words, PRELOAD_VARIABLE);
    if (setting == OFF)
        words = open_mpi_forward(words, PROBE_STORES_VARIABLE);
    return (struct launch_line){words, text_copy_list(environ)};
}

static void replace_environment(char *const *variables)
{
    clearenv();
    for (; *variables; variables++)
        putenv(*variables);
}

void launch_lines_prepare(char *const *command, struct launch_line lines[SETTINGS])
{
    struct location location = locate_plugin();
    static char **original; /* putenv keeps its strings */
    original = text_copy_list(environ);
    switch_off();
    lines[OFF] = take_line(command, OFF);
    replace_environment(original);
    switch_on(&location, command);
    lines[ON] = take_line(command, ON);
}
