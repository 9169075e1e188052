/* The names by which libpmix, and so everything else, finds the plugin. */
#ifndef ADAPTER_NAMES_H
#define ADAPTER_NAMES_H

#define PLUGIN_FILE "pmix_mca_gds_shmstore.so"
#define PLUGIN_SYMBOL "pmix_mca_gds_shmstore_component"
#define PATH_VARIABLE "PMIX_MCA_mca_base_component_path"

#endif
