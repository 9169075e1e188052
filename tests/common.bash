# Loaded by every bats file: where the build is, and an environment in which Open MPI runs.
# shellcheck shell=bash

bats_require_minimum_version 1.5.0

SOURCE="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
PMIX_MAJOR="$(pkg-config --modversion pmix | cut -d. -f1)"
export SOURCE PMIX_MAJOR
export BUILD="${BUILD:-$SOURCE/build}"
export PLUGIN="$BUILD/lib/pmix/pmix_mca_gds_shmstore.so"
PMIX_RELEASE="$(pkg-config --modversion pmix | grep -oE '^[0-9]+\.[0-9]+\.[0-9]+')"
export PLUGIN_BUILD="$BUILD/lib/shmstore/pmix-$PMIX_RELEASE.so"
export RANK_SIDE="$BUILD/lib/shmstore/rank.so"

# The plugin is found, but a test has to name it.
export PMIX_MCA_mca_base_component_path="$BUILD/lib/pmix"
unset PMIX_MCA_gds
# No test reads or changes this machine's own settings.
export PMIX_SHMSTORE_ETC="${BATS_TEST_TMPDIR:-/nonexistent}" SLURM_CONF=/nonexistent/slurm.conf

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl_tcp_if_include=lo
export OMPI_MCA_rmaps_base_oversubscribe=1
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export PRTE_MCA_hwloc_default_binding_policy=none

require_root() {
    [ "$(id -u)" = 0 ] || skip "needs root: $1"
}
