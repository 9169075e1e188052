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
#define STORES_VARIABLE VARIABLE_PREFIX "gds"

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
static char **preload_probe(char *const *command, const char *probe)
{
    char *list = with_probe(getenv(PRELOAD_VARIABLE) ?: "", probe);
    setenv(PRELOAD_VARIABLE, list, true);
    char **words = text_copy_list(command);
    for (char **word = words; *word; word++) {
        if (strncmp(*word, PRELOAD_VARIABLE "=", strlen(PRELOAD_VARIABLE "=")) != 0)
            continue;
        char *longer = with_probe(*word, probe);
        free(*word);
        *word = longer;
    }
    free(list);
    return words;
}

/* A list that names shmstore is there to switch it on, so libpmix's default takes its place. */
static char *without_shmstore(const char *list)
{
    if (!*list || names_shmstore(list))
        return text_format("^shmstore");
    return text_format("%s%s", list, gds_leaves_out_shmstore(list) ? "" : ",shmstore");
}

/* This and switch_on return the arguments by which env does the same for a daemon. */
static char *switch_off(void)
{
    char *stores = without_shmstore(settings_find("gds").value);
    char *for_daemon = text_format(STORES_VARIABLE "=%s", stores);
    setenv(STORES_VARIABLE, stores, true);
    setenv(PROBE_STORES_VARIABLE, stores, true);
    free(stores);
    return for_daemon;
}

static char *switch_on(const struct location *location, char *const *command)
{
    unsetenv(PROBE_STORES_VARIABLE);
    if (!switch_on_for_command(location, command))
        exit(EXIT_FAILURE);
    /* A daemon's `shmstore run` adds to the measured time, so it serves only to find the loader. */
    const char *stores = getenv(STORES_VARIABLE);
    if (location->in_libpmix_folder || location->in_user_folder)
        return text_format(VARIABLE_PREFIX ENABLE_PARAMETER "=1%s%s",
                           stores ? " " STORES_VARIABLE "=" : "", stores ?: "");
    char *self = realpath("/proc/self/exe", NULL);
    char *for_daemon = text_format("%s run --", self ?: "shmstore");
    free(self);
    return for_daemon;
}

/* Ranks inherit the probe from their daemon even if a script hides mpirun from us. That would
 * replace a list of the user's, which an agent cannot carry, since it has no way to quote. */
static char *launch_agent(const char *probe, const char *for_daemon)
{
    if (getenv(PRELOAD_VARIABLE))
        return text_format("env %s", for_daemon);
    return text_format("env " PRELOAD_VARIABLE "=%s %s", probe, for_daemon);
}

/* This releases `for_daemon`. */
static struct launch_line take_line(char *const *command, const char *probe, char *for_daemon)
{
    char *agent = launch_agent(probe, for_daemon);
    char **words = preload_probe(command, probe);
    open_mpi_start_daemons_through(words, agent);
    words = open_mpi_forward(words, PRELOAD_VARIABLE);
    if (getenv(PROBE_STORES_VARIABLE))
        words = open_mpi_forward(words, PROBE_STORES_VARIABLE);
    free(agent);
    free(for_daemon);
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
    char *probe = find_probe();
    struct location location = locate_plugin();
    static char **original; /* putenv keeps its strings */
    original = text_copy_list(environ);
    lines[OFF] = take_line(command, probe, switch_off());
    replace_environment(original);
    lines[ON] = take_line(command, probe, switch_on(&location, command));
    free(probe);
}
