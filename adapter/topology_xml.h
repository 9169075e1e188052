/* Changes to the XML that hwloc exports. They are made in place, and leave spaces behind. */
#ifndef ADAPTER_TOPOLOGY_XML_H
#define ADAPTER_TOPOLOGY_XML_H

#include "dstore/error.h"

/* Removes every info attribute of that name. */
void remove_topology_info(char *xml, const char *name);

/* Has the topology allow only the CPUs and NUMA nodes of this process's cpuset. hwloc then drops
 * the others when it loads the XML, by the steps that it takes after a discovery. Fails where the
 * result might differ from a discovery's. */
bool narrow_topology(char *xml, struct ds_error *error);

#endif
