/* How `shmstore compare` and the probe in each rank talk. They share no folder and no socket: the
 * launcher carries the variable to the rank, and the rank's standard error back. */
#ifndef PROBE_PROTOCOL_H
#define PROBE_PROTOCOL_H

#include "adapter/names.h"

#define PROBE_FILE BUILDS_FOLDER "/probe.so"

/* The value of PMIX_MCA_gds for a rank that is to go without shmstore. */
#define PROBE_STORES_VARIABLE "SHMSTORE_PROBE_GDS"

/* A report is one line: the marker, then the fields and the ending, each after one space. A field
 * is printable ASCII without spaces, and is never empty. */
#define REPORT_MARKER "shmstore-probe-1"
#define REPORT_ENDING "end"
#define REPORT_UNKNOWN "-" /* in place of a text; an unknown number is 0 */

enum report_field {
    FIELD_CALL, /* an enum init_call */
    FIELD_NSPACE,
    FIELD_RANK,
    FIELD_JOB_SIZE,
    FIELD_HOST,
    FIELD_SERVED,  /* 1 if the rank maps a segment */
    FIELD_OFFERED, /* 1 if its server has offered it one */
    FIELD_STORE,   /* the first of libpmix's own stores that its server has offered */
    FIELD_RANK_KIB,
    FIELD_SERVER, /* the name of that process */
    FIELD_SERVER_KIB,
    REPORT_FIELDS
};

enum {
    FIELD_SIZE = 256 /* with the null byte */
};

enum init_call {
    CALL_PMIX_INIT,
    CALL_MPI_INIT,
    INIT_CALLS
};

#endif
