/* Stands in front of the C library's allocator, to count and refuse one thread's calls. */
#ifndef TESTS_API_HEAP_H
#define TESTS_API_HEAP_H

extern _Thread_local unsigned long heap_calls;
extern _Thread_local unsigned long heap_limit; /* calls past this many fail */

#endif
