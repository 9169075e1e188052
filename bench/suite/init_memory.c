/* A rank for node-cost's WRAPPER, on any release of libpmix. The job's first rank prints what it
 * holds after PMIx_Init as JSON. The others end at once, since under hash each would copy the job.
 */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/memory.h"
#include "bench/run.h"

int main(void)
{
    if (strcmp(getenv("PMIX_RANK") ?: "0", "0") != 0)
        return EXIT_SUCCESS;

    pmix_proc_t self;
    must(PMIx_Init(&self, NULL, 0), "PMIx_Init");
    struct memory memory = memory_of(getpid());
    printf("{\"libpmix\": \"%s\", \"attached\": %s, \"private_mib\": %.3f}\n", PMIx_Get_version(),
           memory.attached ? "true" : "false", memory.anonymous);
    must(PMIx_Finalize(NULL, 0), "PMIx_Finalize");
    return EXIT_SUCCESS;
}
