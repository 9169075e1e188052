/* The part of the check that concerns the node as a whole: whether all that has been enabled on it
 * still serves jobs. It judges the site's files alone, as a server without this user's settings
 * would. */
#ifndef TOOLS_CHECK_NODE_H
#define TOOLS_CHECK_NODE_H

#include "tools/check/result.h"

/* Gives this process the parameters that Slurm's server has, so that the check's job shows how that
 * one fares. Call it before libpmix reads its parameters. */
void adopt_slurm_parameters(void);

/* After locate_plugin: sets was_enabled, and adds the findings. */
void check_node(struct check_result *result);

#endif
