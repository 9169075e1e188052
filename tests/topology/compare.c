#include "tests/topology/compare.h"

#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

hwloc_topology_t new_topology(void)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT) != 0)
        err(1, "hwloc_topology_init");
    return topology;
}

/* hwloc notes the process that has discovered a topology, and shmstore removes that note. Some
 * releases of PRRTE do too, along with the host's name. */
static const char *origin_of(hwloc_topology_t topology)
{
    hwloc_obj_t root = hwloc_get_root_obj(topology);
    const char *process = hwloc_obj_get_info_by_name(root, "ProcessName");
    if (process == NULL)
        return hwloc_obj_get_info_by_name(root, "HostName") != NULL ? "shmstore" : "other";
    return strcmp(process, program_invocation_short_name) == 0 ? "self" : "other";
}

/* These describe the discovery and not the hardware. docs/answers.md lists them. */
static bool is_about_discovery(const char *line)
{
    return strstr(line, "<info name=\"ProcessName\"") ||
           strstr(line, "<info name=\"LinuxCgroup\"") ||
           strstr(line, "<support name=\"discovery.cpukind_efficiency\"");
}

static const char *next_line(char **xml)
{
    const char *line = strsep(xml, "\n");
    while (line != NULL && is_about_discovery(line))
        line = strsep(xml, "\n");
    return line;
}

static bool same_lines(char *given, char *discovered)
{
    while (given != NULL || discovered != NULL) {
        const char *got = next_line(&given) ?: "", *expected = next_line(&discovered) ?: "";
        if (strcmp(got, expected) != 0) {
            printf("given:      %s\ndiscovered: %s\n", got, expected);
            return false;
        }
    }
    return true;
}

static char *xml_of(hwloc_topology_t topology)
{
    char *xml;
    if (hwloc_topology_export_xmlbuffer(topology, &xml, &(int){0}, 0) != 0)
        err(1, "hwloc_topology_export_xmlbuffer");
    return xml;
}

static bool is_as_discovered(hwloc_topology_t topology)
{
    hwloc_topology_t own = new_topology();
    if (hwloc_topology_load(own) != 0)
        err(1, "hwloc_topology_load");
    char *given = xml_of(topology), *discovered = xml_of(own);
    bool same = same_lines(given, discovered) &&
                hwloc_topology_is_thissystem(topology) == hwloc_topology_is_thissystem(own);
    hwloc_free_xmlbuffer(topology, given);
    hwloc_free_xmlbuffer(own, discovered);
    hwloc_topology_destroy(own);
    return same;
}

void report_topology(const char *user, hwloc_topology_t topology)
{
    char cpus[256], nodes[256];
    hwloc_bitmap_list_snprintf(cpus, sizeof(cpus), hwloc_topology_get_allowed_cpuset(topology));
    hwloc_bitmap_list_snprintf(nodes, sizeof(nodes), hwloc_topology_get_allowed_nodeset(topology));
    bool same = is_as_discovered(topology);
    printf("%s from=%s same=%s cpus=%s nodes=%s\n", user, origin_of(topology), same ? "yes" : "no",
           cpus, nodes);
    fflush(stdout);
}
