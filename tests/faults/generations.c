#include "tests/faults/generations.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "dstore/format.h"
#include "tests/faults/exchange.h"

void overwrite_unread(const char *size)
{
    static unsigned round;
    size_t length = strtoul(size, NULL, 10);
    char *bytes = must_have(malloc(length));
    srandom(++round * job_size + self.rank);
    for (size_t i = 0; i < length; i++)
        bytes[i] = (char)random();
    if (self.rank != 0) {
        MUST(PMIx_Put(PMIX_REMOTE, "bulk",
                      &(pmix_value_t){PMIX_BYTE_OBJECT, .data.bo = {bytes, length}}));
        MUST(PMIx_Commit());
    }
    free(bytes);
    fence(true);
}

/* Another thread may unmap the header at any moment, so it is read through a file. */
static bool read_header(FILE *memory, uintptr_t address, struct ds_header *header)
{
    return pread(fileno(memory), header, sizeof(*header), (off_t)address) == sizeof(*header);
}

/* Gives the number of mapped generations, and the last of them. */
static int find_generations(struct ds_header *header)
{
    FILE *maps = must_have(fopen("/proc/self/maps", "re")),
         *memory = must_have(fopen("/proc/self/mem", "re"));
    int count = 0;
    for (char line[1024]; fgets(line, sizeof(line), maps) != NULL;)
        if (strstr(line, "memfd:shmstore") != NULL)
            count += read_header(memory, strtoull(line, NULL, 16), header);
    fclose(maps);
    fclose(memory);
    return count;
}

void report_generation(const char *unused __attribute__((unused)))
{
    struct ds_header header = {0};
    int count = 0;
    for (int tries = 0; self.rank == 0 && tries < 1000; tries++, usleep(10000)) {
        count = find_generations(&header);
        if (count == 0 || (count == 1 && header.state == DS_LIVE))
            break;
    }
    if (self.rank == 0 && count == 0)
        puts("no generation");
    else if (self.rank == 0)
        printf("%s generation %" PRIu64 " has %" PRIu64 " bytes\n",
               count == 1 && header.state == DS_LIVE ? "live" : "old", header.generation,
               (uint64_t)header.used);
    fence(false);
}
