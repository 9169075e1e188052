/* An MPI program that reports on the topologies of Open MPI and of libpmix: see compare.h. */
#include <dlfcn.h>
#include <mpi.h>
#include <pmix.h>

#include "tests/host/must.h"
#include "tests/topology/compare.h"

static hwloc_topology_t open_mpi_topology(void)
{
    int (*get_topology)(void) = dlsym(RTLD_DEFAULT, "opal_hwloc_base_get_topology");
    hwloc_topology_t *topology = dlsym(RTLD_DEFAULT, "opal_hwloc_topology");
    if (get_topology == NULL || topology == NULL || get_topology() != 0)
        errx(1, "Open MPI has no topology");
    return *topology;
}

int main(int argc, char **argv)
{
    pmix_topology_t topology = {0};
    MPI_Init(&argc, &argv);
    report_topology("mpi", open_mpi_topology());
    MUST(PMIx_Load_topology(&topology));
    report_topology("libpmix", topology.topology);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
