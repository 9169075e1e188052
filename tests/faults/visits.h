/* The steps of a rank that lives through other jobs, and reads each one's values. */
#ifndef TESTS_FAULTS_VISITS_H
#define TESTS_FAULTS_VISITS_H

/* Reads the name of a job from the pipe "arrived", reads that job's values, and answers on the pipe
 * "seen", that many times. It prints what the process holds after a tenth of them and at the end.
 */
void visit_jobs(const char *count);

#endif
