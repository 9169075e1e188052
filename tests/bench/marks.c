/* Prints operation-costs' row for made-up CPU times: marks HASH HASH SHMSTORE SHMSTORE CALLS.
 * The times are the server's milliseconds in the small and the large job. The small job makes one
 * call, and the large one makes CALLS. */
#include <err.h>
#include <stdlib.h>

#include "bench/operations/report.h"

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "five numbers are needed");
    struct comparison comparison;
    for (enum size size = SMALL; size < SIZE_COUNT; size++) {
        uint32_t calls = size == SMALL ? 1 : atoi(argv[5]);
        comparison.hash[size] = (struct cpu_cost){0, atof(argv[1 + size]) / 1e3, calls};
        comparison.shmstore[size] = (struct cpu_cost){0, atof(argv[3 + size]) / 1e3, calls};
    }
    return comparison_print("operation", &comparison);
}
