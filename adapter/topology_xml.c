#include "adapter/topology_xml.h"

#include <hwloc.h>
#include <stdio.h>
#include <string.h>

#include "adapter/cpuset.h"

void remove_topology_info(char *xml, const char *name)
{
    char tag[64];
    snprintf(tag, sizeof(tag), "<info name=\"%s\"", name);
    for (char *start = strstr(xml, tag); start != NULL; start = strstr(start, tag))
        memset(start, ' ', strcspn(start, ">") + 1);
}

/* The root is the first object. Returns the attribute's value in the XML, or NULL. */
static char *read_root_set(char *xml, const char *attribute, hwloc_bitmap_t set)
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

static bool narrow_set(char *xml, const char *allowed_name, const char *complete_name,
                       const char *resource)
{
    SCOPED_SET(allowed);
    SCOPED_SET(complete);
    SCOPED_SET(own);
    if (allowed == NULL || complete == NULL || own == NULL)
        return false;
    char *value = read_root_set(xml, allowed_name, allowed);
    if (value == NULL || read_root_set(xml, complete_name, complete) == NULL ||
        !read_cpuset(resource, own) || hwloc_bitmap_and(own, own, complete) != 0)
        return false;
    return !hwloc_bitmap_iszero(own) && hwloc_bitmap_isincluded(own, allowed) &&
           overwrite_set(value, own);
}

bool narrow_topology(char *xml)
{
    return narrow_set(xml, " allowed_cpuset=\"", " complete_cpuset=\"", "cpus") &&
           narrow_set(xml, " allowed_nodeset=\"", " complete_nodeset=\"", "mems");
}
