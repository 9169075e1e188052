#include "probe/processes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ANCESTORS = 32
};

static FILE *open_in_proc(const char *process, const char *file)
{
    char path[64];
    snprintf(path, sizeof(path), "/proc/%s/%s", process, file);
    return fopen(path, "re");
}

static void read_number(const char *line, const char *label, unsigned long *number)
{
    if (strncmp(line, label, strlen(label)) == 0)
        *number = strtoul(line + strlen(label), NULL, 10);
}

/* Unlike smaps, the status of root's slurmstepd is open to all. */
static struct process read_status(const char *id)
{
    struct process process = {0};
    FILE *status = open_in_proc(id, "status");
    if (!status)
        return process;
    for (char line[256]; fgets(line, sizeof(line), status);) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, "Name:\t", strlen("Name:\t")) == 0)
            snprintf(process.name, sizeof(process.name), "%.63s", line + strlen("Name:\t"));
        read_number(line, "PPid:", &process.parent);
        read_number(line, "RssAnon:", &process.anonymous_kib);
        read_number(line, "VmRSS:", &process.resident_kib);
    }
    fclose(status);
    return process;
}

static bool maps_file(const char *id, const char *part_of_name)
{
    FILE *maps = open_in_proc(id, "maps");
    if (!maps)
        return false;
    char *line = NULL;
    bool found = false;
    for (size_t size = 0; !found && getline(&line, &size, maps) > 0;)
        found = strstr(line, part_of_name) != NULL;
    free(line);
    fclose(maps);
    return found;
}

/* A rank cannot read the maps of root's server, nor of any from within a user namespace. */
static bool is_name_of_server(const char *name)
{
    static const char *const starts[] = {"slurmstepd", "mpirun",  "mpiexec", "oshrun",
                                         "orted",      "orterun", "prted",   "prterun"};
    for (size_t i = 0; i < sizeof(starts) / sizeof(*starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

struct process own_process(void)
{
    return read_status("self");
}

/* Scripts, profilers and container runtimes may stand between a rank and its server. */
struct process server_process(void)
{
    struct process process = own_process();
    for (int i = 0; i < MAX_ANCESTORS && process.parent != 0; i++) {
        char id[24];
        snprintf(id, sizeof(id), "%lu", process.parent);
        process = read_status(id);
        if (is_name_of_server(process.name) || maps_file(id, "/libpmix."))
            return process;
    }
    return (struct process){0};
}

bool maps_a_segment(void)
{
    return maps_file("self", "memfd:shmstore");
}
