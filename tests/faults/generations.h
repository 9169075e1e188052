/* Steps that show which memory a rank keeps while it makes no get and no put. */
#ifndef TESTS_FAULTS_GENERATIONS_H
#define TESTS_FAULTS_GENERATIONS_H

/* All ranks but rank 0 overwrite a value of that size for the other nodes, and all collect it. */
void overwrite_unread(const char *size);

/* Rank 0 prints what it maps, once that is only the live generation or nothing, or after 10 s. */
void report_generation(const char *unused);

#endif
