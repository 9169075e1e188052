/* The names by which libpmix, and so everything else, finds the plugin. */
#ifndef ADAPTER_NAMES_H
#define ADAPTER_NAMES_H

#define OLDEST_RELEASE 40202 /* that a build can be made for */

#define PLUGIN_FILE "pmix_mca_gds_shmstore.so"
#define PLUGIN_SYMBOL "pmix_mca_gds_shmstore_component"
#define PATH_VARIABLE "PMIX_MCA_mca_base_component_path"

/* The build for one release of PMIx, as seen from the parent of the loader's folder. */
#define BUILDS_FOLDER "shmstore"
#define BUILD_FILE_FORMAT BUILDS_FOLDER "/pmix-%d.%d.%d.so"

/* What setup_fork tells a rank: "SOCKET:TOKEN", with the token in hex. */
#define ADDRESS_VARIABLE "PMIX_SHMSTORE_ADDRESS"

/* For tests: with it, a server compares hash with its segments after each change. */
#define AUDIT_VARIABLE "PMIX_SHMSTORE_AUDIT"

/*
 * PMIx 3 takes that variable for its whole search path, and cannot start unless SYS_DEFAULT is one
 * of the entries. Later releases warn of such an entry. They also split the value at each ';' into
 * parts of the form PROJECT@PATH, so this ending hides the word from them in a project's name.
 * /proc/sys stands for any folder without files. PMIx 3 warns of two entries, but it runs.
 */
#define PATH_ENDING_FOR_PMIX3 ":/proc/sys;:SYS_DEFAULT:USR_DEFAULT:/@/proc/sys;pmix@/proc/sys"

#endif
