#ifndef TESTS_MPI_REPORT_H
#define TESTS_MPI_REPORT_H

/* Prints "ROLE RANK/SIZE host=HOST uid=UID segment=yes|no", the line that jobs.bash counts. */
void report(const char *role, int rank, int size);

#endif
