#include "adapter/topology_xml.h"

#include <stdio.h>
#include <string.h>

#include "adapter/cpuset.h"

#define PACKAGE_TAG "<object type=\"Package\""
#define NUMA_NODE_TAG "<object type=\"NUMANode\""

/* The CPUs or the NUMA nodes: their name in a cpuset, and the root object's attributes for them. */
struct resource {
    const char *name, *allowed, *complete;
};

static const struct resource CPUS = {"cpus", " allowed_cpuset=\"", " complete_cpuset=\""};
static const struct resource NODES = {"mems", " allowed_nodeset=\"", " complete_nodeset=\""};

void remove_topology_info(char *xml, const char *name)
{
    char tag[64];
    snprintf(tag, sizeof(tag), "<info name=\"%s\"", name);
    for (char *start = strstr(xml, tag); start != NULL; start = strstr(start, tag))
        memset(start, ' ', strcspn(start, ">") + 1);
}

/* Reads the first attribute of that name, and returns its value in the XML, or NULL. */
static char *read_set(char *xml, const char *attribute, hwloc_bitmap_t set)
{
    char *name = strstr(xml, attribute);
    if (name == NULL)
        return NULL;
    char *value = name + strlen(attribute), *end = strchr(value, '"');
    if (end == NULL)
        return NULL;
    *end = '\0';
    int status = hwloc_bitmap_sscanf(set, value);
    *end = '"';
    return status == 0 ? value : NULL;
}

/* A subset's text is never the longer one. */
static bool overwrite_set(char *value, hwloc_const_bitmap_t subset)
{
    size_t room = strcspn(value, "\"");
    int length = hwloc_bitmap_snprintf(value, room + 1, subset);
    if (length < 0 || (size_t)length > room)
        return false;
    value[length] = '"';
    memset(value + length + 1, ' ', room - (size_t)length);
    return true;
}

static void free_set(const hwloc_bitmap_t *set)
{
    hwloc_bitmap_free(*set);
}

#define SCOPED_SET(name)                                                                           \
    __attribute__((cleanup(free_set))) hwloc_bitmap_t name = hwloc_bitmap_alloc()

/* Sets *is_part if the process may use only some of the machine's. */
static bool narrow_set(char *xml, const struct resource *resource, bool *is_part)
{
    SCOPED_SET(allowed);
    SCOPED_SET(complete);
    SCOPED_SET(own);
    if (allowed == NULL || complete == NULL || own == NULL)
        return false;
    char *value = read_set(xml, resource->allowed, allowed);
    if (value == NULL || read_set(xml, resource->complete, complete) == NULL ||
        !read_cpuset(resource->name, own) || hwloc_bitmap_and(own, own, complete) != 0)
        return false;
    *is_part |= !hwloc_bitmap_isequal(own, complete);
    return !hwloc_bitmap_iszero(own) && hwloc_bitmap_isincluded(own, allowed) &&
           overwrite_set(value, own);
}

/* If a cpuset leaves only one package, a discovery puts such a NUMA node below that. */
static bool has_memory_at_root(const char *xml)
{
    const char *root = strstr(xml, "<object ");
    const char *first_child = root != NULL ? strstr(root + 1, "<object ") : NULL;
    return first_child == strstr(xml, NUMA_NODE_TAG);
}

/* hwloc names and ranks the kinds of memory by comparing the NUMA nodes that are left. */
static bool has_memory_tiers(const char *xml)
{
    for (const char *node = strstr(xml, NUMA_NODE_TAG); node != NULL;
         node = strstr(node + 1, NUMA_NODE_TAG))
        if (memmem(node, strcspn(node, ">"), " subtype=", strlen(" subtype=")) != NULL)
            return true;
    return strstr(xml, "<info name=\"MemoryTier") != NULL;
}

static bool has_package_without_cpus(char *xml)
{
    SCOPED_SET(allowed);
    SCOPED_SET(cpus);
    if (allowed == NULL || cpus == NULL || read_set(xml, CPUS.allowed, allowed) == NULL)
        return true;
    for (char *package = strstr(xml, PACKAGE_TAG); package != NULL;
         package = strstr(package + 1, PACKAGE_TAG))
        if (read_set(package, " cpuset=\"", cpus) == NULL ||
            !hwloc_bitmap_intersects(cpus, allowed))
            return true;
    return false;
}

/* From 2.12 on, hwloc merges dies into their packages only if every package has just one left. */
static bool may_lack_dies(char *xml)
{
    return hwloc_get_api_version() >= 0x20c00 && strstr(xml, "<object type=\"Die\"") == NULL &&
           has_package_without_cpus(xml);
}

bool narrow_topology(char *xml, struct ds_error *error)
{
    bool is_part = false;
    if (!narrow_set(xml, &CPUS, &is_part) || !narrow_set(xml, &NODES, &is_part))
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       "its cpuset is unknown, or not a part of the server's");
    if (is_part && (has_memory_at_root(xml) || has_memory_tiers(xml) || may_lack_dies(xml)))
        return ds_fail(error, DS_CAUSE_SYSTEM,
                       "its cpuset may change how hwloc arranges the objects");
    return true;
}
