/* PMIx_Get on the caller's thread. What it is not sure of goes to libpmix unchanged. */
#ifndef CLIENT_GLUE_DIRECT_GET_H
#define CLIENT_GLUE_DIRECT_GET_H

#include "dstore/error.h"

/* Rebinds the process's calls, for good. They are answered for an attachment whose `direct` is set.
 */
bool direct_get_install(bool trace, struct ds_error *error);

/* Tells, if verbose, how many gets since the last report were direct, and lists the others if
 * they were traced. */
void direct_get_report(void);

#endif
