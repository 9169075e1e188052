/* rank [STEP...]: a rank that reports on its topology, as compare.h describes. The steps are:
 *   libpmix   the topology of PMIx_Load_topology, which is the step if none is named
 *   get       the XML that a get gives when it asks as Open MPI does, or else "get misses"
 *   optional  the same for an optional get
 *   source    prints the source that PMIx_Load_topology names, and compares nothing
 *   save=FILE writes its XML there
 *   overflow  puts 2 MiB */
#include <pmix.h>
#include <stdio.h>

#include "tests/host/must.h"
#include "tests/topology/compare.h"

static pmix_proc_t self;

static pmix_topology_t load_topology(void)
{
    pmix_topology_t topology = {0};
    MUST(PMIx_Load_topology(&topology));
    return topology;
}

static void report_get(const char *step, const char *directive)
{
    pmix_proc_t job = self;
    pmix_info_t info = {0};
    pmix_value_t *xml;
    job.rank = PMIX_RANK_WILDCARD;
    MUST(PMIx_Info_load(&info, directive, &(bool){true}, PMIX_BOOL));
    if (PMIx_Get(&job, PMIX_HWLOC_XML_V2, &info, 1, &xml) != PMIX_SUCCESS) {
        printf("%s misses\n", step);
        return;
    }
    const char *text = xml->data.string;
    hwloc_topology_t topology = new_topology();
    if (hwloc_topology_set_xmlbuffer(topology, text, (int)strlen(text) + 1) != 0 ||
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM) != 0 ||
        hwloc_topology_load(topology) != 0)
        err(1, "loading the XML");
    report_topology(step, topology);
    hwloc_topology_destroy(topology);
    PMIX_VALUE_RELEASE(xml);
}

static void save(const char *file)
{
    if (hwloc_topology_export_xml(load_topology().topology, file, 0) != 0)
        err(1, "%s", file);
}

static void overflow(void)
{
    static char bytes[2 << 20];
    MUST(PMIx_Put(PMIX_GLOBAL, "large",
                  &(pmix_value_t){PMIX_BYTE_OBJECT, .data.bo = {bytes, sizeof(bytes)}}));
    MUST(PMIx_Commit());
    MUST(PMIx_Fence(NULL, 0, NULL, 0));
}

static void take_step(const char *step)
{
    if (strcmp(step, "libpmix") == 0)
        report_topology(step, load_topology().topology);
    else if (strcmp(step, "get") == 0)
        report_get(step, PMIX_IMMEDIATE);
    else if (strcmp(step, "optional") == 0)
        report_get(step, PMIX_OPTIONAL);
    else if (strcmp(step, "source") == 0)
        printf("source %s\n", load_topology().source);
    else if (strncmp(step, "save=", strlen("save=")) == 0)
        save(step + strlen("save="));
    else if (strcmp(step, "overflow") == 0)
        overflow();
    else
        errx(2, "no such step: %s", step);
}

int main(int argc, char **argv)
{
    MUST(PMIx_Init(&self, NULL, 0));
    if (argc == 1)
        take_step("libpmix");
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    MUST(PMIx_Finalize(NULL, 0));
    return 0;
}
