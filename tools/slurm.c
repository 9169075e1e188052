#include "tools/slurm.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/parameter_text.h"
#include "common/text.h"
#include "tools/command_line.h"
#include "tools/settings.h"

#define SPACE " \t\r"

bool has_slurm_daemon(void)
{
    char *folders = text_format("%s:/usr/sbin:/usr/local/sbin", getenv("PATH") ?: "");
    char *daemon = find_program("slurmd", folders);
    bool found = daemon != NULL;
    free(daemon);
    free(folders);
    return found;
}

/* The last is where slurmd keeps what it has fetched from its controller. */
static char *find_mpi_conf(void)
{
    static const char *const usual[] = {"/etc/slurm/mpi.conf", "/usr/local/etc/mpi.conf",
                                        "/run/slurm/conf/mpi.conf"};
    const char *slurm_conf = getenv("SLURM_CONF");
    if (slurm_conf)
        return text_format("%s/mpi.conf", dirname(strdupa(slurm_conf)));
    size_t i = 0;
    while (i + 1 < sizeof(usual) / sizeof(*usual) && access(usual[i], F_OK) != 0)
        i++;
    return text_format("%s", usual[i]);
}

/* Returns the value of PMIxEnv, cut out of the line, or NULL. */
static char *pmix_env_in(char *line)
{
    *strchrnul(line, '#') = '\0';
    char *key = strcasestr(line, "PMIxEnv");
    char *sign = key ? key + strlen("PMIxEnv") + strspn(key + strlen("PMIxEnv"), SPACE) : NULL;
    if (!sign || *sign != '=')
        return NULL;
    char *value = sign + 1 + strspn(sign + 1, SPACE);
    bool is_quoted = *value == '"';
    value += is_quoted;
    value[strcspn(value, is_quoted ? "\"" : SPACE)] = '\0';
    return value;
}

static void add_variables(struct parameter_file *file, char *variables)
{
    while (variables) {
        char *value = strsep(&variables, ";"), *name = strsep(&value, "=");
        if (value && strncmp(name, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0)
            parameter_file_add(file,
                               (struct setting){.name = name + strlen(VARIABLE_PREFIX),
                                                .value = value,
                                                .place = text_format("PMIxEnv of %s", file->path)});
    }
}

const struct parameter_file *slurm_parameters(void)
{
    static struct parameter_file file;
    if (file.path)
        return &file;
    file.path = find_mpi_conf();
    file.text = read_parameter_text(file.path, &file.size);
    char *variables = NULL;
    for (char *rest = file.text; rest;)
        variables = pmix_env_in(strsep(&rest, "\n")) ?: variables;
    add_variables(&file, variables);
    return &file;
}
