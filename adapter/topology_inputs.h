/* What hwloc's discovery depends on in a process, apart from its cpuset and its user. Two processes
 * with the same inputs find the same hardware. This needs none of libpmix's internal headers. */
#ifndef ADAPTER_TOPOLOGY_INPUTS_H
#define ADAPTER_TOPOLOGY_INPUTS_H

#include "dstore/error.h"

struct topology_inputs {
    char digest[sizeof("0123456789abcdef")];
};

/* `hwloc` is from hwloc_library(). Fails if there is an input that a digest cannot stand for. */
bool read_topology_inputs(const char *hwloc, struct topology_inputs *inputs,
                          struct ds_error *error);

#endif
